#include "output/ownership.h"

#include <map>
#include <set>

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "output/access.h"
#include "output/folder_lock.h"
#include "output/mounts.h"
#include "package/own_names.h"

namespace opkg {
namespace {

bool is_kept_folder(const std::string& path) {
  return name_of(path).starts_with(kKeptPrefix) && !is_link(path) && is_folder(path);
}

KeptFolder measure_kept_folder(const std::string& path) {
  if (is_forbidden(path)) return {.path = path, .is_readable = false};
  const Entries files = scan_folder(path, {.as_input = false}).files;
  return {.path = path, .files = files.size(), .bytes = total_size(files)};
}

}  // namespace

OldFolder::OldFolder(std::string path) : path_(std::move(path)) {
  refuse_mount_points(path_);
  scan_ = scan_folder(path_, {.as_input = false});
  for (const Entry& file : files()) {
    // An entry without a stamp could not be examined, and may be a whole folder of files.
    if (file.stamp.id == FileId()) throw Error(file.origin, file.problem);
  }
  if (find_entry(files(), kReceiptFile) != nullptr) receipt_ = Receipt::read_if_usable(path_);
}

Entries OldFolder::foreign_files(std::vector<const Receipt*> others, const Proof& proof) const {
  others.push_back(receipt());
  std::erase(others, nullptr);
  const auto is_expendable = [&](const Entry& file) {
    if (file.path == kReceiptFile) return receipt_.has_value();
    if (is_python_cache(file.path) || (proof && proof(file))) return true;
    std::vector<Receipt::Item> listed;
    for (const Receipt* const record : others) {
      if (const Receipt::Item* const item = record->find(file.path)) listed.push_back(*item);
    }
    const auto actual = listed.empty() ? std::nullopt : Receipt::item_on_disk(file);
    return actual && has(listed, *actual);
  };
  std::vector<uint8_t> is_foreign(files().size());
  parallel_for(files().size(), [&](size_t, size_t index) {
    is_foreign[index] = is_expendable(files()[index]) ? 0 : 1;
  });
  Entries foreign;
  for (size_t index = 0; index < files().size(); ++index) {
    if (is_foreign[index] != 0) foreign.push_back(files()[index]);
  }
  return foreign;
}

KeptFiles name_kept_folder(const std::string& origin, const std::string& prefix,
                           const Entries& files, std::span<const KeptFiles> taken) {
  KeptFiles kept{.origin = origin};
  unsigned number = 0;
  do {
    kept.folder = format("{}-{}", prefix, ++number);
  } while (exists(kept.folder) || std::ranges::count(taken, kept.folder, &KeptFiles::folder) > 0);
  for (const Entry& file : files) kept.paths.push_back(file.path);
  return kept;
}

std::string kept_prefix(const std::string& vendor_folder) {
  return join_path(folder_of(vendor_folder), format("{}{}", kKeptPrefix, name_of(vendor_folder)));
}

std::vector<KeptFolder> find_kept_folders(const Strings& folders) {
  std::map<std::string, std::string> by_real_path;
  std::set<std::string_view> searched;
  for (const std::string& folder : folders) {
    if (!searched.insert(folder).second) continue;
    Strings candidates = {without_final_slash(folder)};
    if (!is_kept_folder(candidates.front())) {
      if (is_forbidden(folder) || !is_folder(folder)) continue;
      candidates = list_folder(folder);
      for (std::string& name : candidates) name = join_path(folder, name);
    }
    for (const std::string& path : candidates) {
      if (is_kept_folder(path)) by_real_path.emplace(real_path(path), path);
    }
  }
  std::vector<KeptFolder> found;
  for (const auto& [real, path] : by_real_path) found.push_back(measure_kept_folder(path));
  return found;
}

void delete_kept_folders(std::span<const KeptFolder> folders) {
  for (const KeptFolder& kept : folders) require_removable(kept.path, "run this as that user");
  for (const KeptFolder& kept : folders) {
    // Wait for any job at work there, which may need its new kept folder in order to roll back.
    const FolderLock lock({folder_of(kept.path)});
    const Unsealed unsealed(folder_of(kept.path));
    if (!remove_tree(kept.path)) throw_system_error(kept.path, "delete it");
  }
}

}  // namespace opkg
