#include "host/install_site.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "output/tree_writer.h"
#include "package/scan.h"

namespace opkg {
namespace {

// Another user's leftover is in nobody's way, and stays.
bool is_removable_leftover(const std::string& path) {
  return !is_link(path) && is_folder(path) && EarlierInstall::blocking_folder(path).empty();
}

}  // namespace

InstallSite::InstallSite(const InstallTarget& target, bool is_dry_run,
                         const InstallLock::OnWait& on_wait)
    : target_(target) {
  FolderLock::require_possible(target.vendors);
  if (!is_dry_run) lock(on_wait);
  const std::string vendor(name_of(target.home));
  if (exists(target.place) && !is_link(target.place)) {
    earlier_ = &folders_.emplace_back(target.place, vendor);
  }
  // Killed between two renames, the shell installer leaves the vendor here.
  if (const std::string old = target.hidden("old"); is_removable_leftover(old)) {
    folders_.emplace_back(old, vendor);
    if (earlier_ == nullptr) earlier_ = &folders_.back();
  }
  if (const std::string gone = target.hidden("gone"); is_removable_leftover(gone)) {
    folders_.emplace_back(gone, vendor);
  }
}

void InstallSite::lock(const InstallLock::OnWait& on_wait) {
  Strings folders = {target_.vendors};
  if (real_path(target_.store()) != real_path(target_.vendors)) folders.push_back(target_.store());
  for (const std::string& folder : folders) {
    unsealed_.emplace_back(folder);
    if (is_folder(folder) && !may_change(folder)) {
      throw Error(folder, format("cannot write to it: it belongs to {}", owner_of(folder)),
                  "run this as that user, or choose another --install-path");
    }
    InstallLock::tell_if_busy(folder, on_wait);
  }
  transaction_.emplace(folders, Transaction::Flush::yes);
  for (const std::string& folder : folders) locks_.emplace_back(folder, on_wait);
}

bool InstallSite::has_leftovers() const {
  return exists(target_.hidden("new")) || exists(target_.hidden("old")) ||
         exists(target_.hidden("gone"));
}

std::string InstallSite::plan_new_folder() {
  return is_in_place()
             ? transaction()->replace_tree(target_.place, target_.store(), earlier_->files())
             : transaction()->create_tree(target_.place, target_.store());
}

std::vector<KeptFiles> InstallSite::plan_removal() {
  std::vector<KeptFiles> kept = keep_users_files({});
  if (!transaction_) return kept;
  if (is_link(target_.place)) {
    transaction_->remove_link(target_.place);
  } else if (is_in_place()) {
    transaction_->remove_tree(target_.place, target_.store(), earlier_->files());
  }
  return kept;
}

void InstallSite::plan_kept_folder(const std::string& folder, const Entries& files,
                                   const Entries& empty_folders) {
  const std::string temporary = transaction()->create_tree(folder, target_.store());
  // The folders that these files lay in may have kept other users out.
  set_mode(temporary, folder, S_IRWXU);
  const TreeWriter writer(temporary, folder, files);
  // A git repository, for one, is broken without its empty folders.
  for (const Entry& empty : empty_folders) writer.create_folder(empty.path);
  for (const Entry& file : files) writer.adopt(file);
}

std::vector<KeptFiles> InstallSite::keep_users_files(const Receipt& coming) {
  std::vector<KeptFiles> all;
  unsigned number = 0;
  for (const EarlierInstall& folder : folders_) {
    const Entries files = folder.users_files(coming);
    if (files.empty()) continue;
    KeptFiles& kept = all.emplace_back();
    while (kept.folder.empty() || exists(kept.folder)) {
      kept.folder = format("{}-{}", target_.hidden("kept"), ++number);
    }
    for (const Entry& file : files) kept.paths.push_back(file.path);
    if (transaction_) plan_kept_folder(kept.folder, files, folder.empty_folders());
  }
  return all;
}

std::vector<ChangedPath> InstallSite::commit() {
  for (const EarlierInstall& folder : folders_) {
    if (folder.folder() == target_.place) continue;
    transaction()->remove_tree(folder.folder(), target_.store(), folder.files());
  }
  if (const std::string unpacked = target_.hidden("new"); is_removable_leftover(unpacked)) {
    transaction()->remove_tree(unpacked, target_.store(),
                               scan_folder(unpacked, {.as_input = false}).files);
  }
  return transaction()->commit(target_.place);
}

}  // namespace opkg
