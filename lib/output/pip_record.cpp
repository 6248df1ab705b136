#include "output/pip_record.h"

#include <ranges>

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "output/access.h"

namespace opkg {
namespace {

constexpr std::string_view kLeaveItToPip =
    "choose a folder outside the Python package, or write a wheel with `opkg bundle --into` and "
    "install that with pip";

Strings records_in(const std::string& site) {
  Strings records;
  if (is_forbidden(site) || !is_folder(site)) return records;
  for (const std::string& name : list_folder(site)) {
    if (!name.ends_with(".dist-info")) continue;
    const std::string record = format("{}/{}/RECORD", site, name);
    if (!is_forbidden(record) && is_file(record)) records.push_back(record);
  }
  return records;
}

// The length of the longest folder on the way to `path` in which the record lists a file.
size_t shared_depth(Bytes record, std::string_view path) {
  for (; !path.empty(); path = parent_of(path)) {
    if (record.starts_with(format("{}/", path)) || contains(record, format("\n{}/", path)) ||
        contains(record, format("\"{}/", path))) {
      break;
    }
  }
  return path.size();
}

}  // namespace

// Several packages may share a top folder, so the owners are those whose files come closest.
void PipRecords::find_owners(const std::string& folder) {
  const std::string real = real_path(folder);
  std::string site(parent_of(real));
  std::multimap<size_t, std::string, std::greater<>> candidates;
  for (; site.size() > 1; site = std::string(parent_of(site))) {
    const auto [listed, is_new] = records_by_site_.try_emplace(site);
    if (is_new) listed->second = records_in(site);
    for (const std::string& record : listed->second) {
      const size_t depth = shared_depth(read_file(record), path_below(real, site));
      if (depth > 0) candidates.emplace(depth, record);
    }
    if (!candidates.empty()) break;
  }
  for (const auto& [depth, path] : candidates) {
    if (depth < path_below(real, site).size() && owners_.contains(folder)) break;
    const auto [record, is_new] = records_.try_emplace(path);
    owners_[folder].push_back(&record->second);
    if (!is_new) continue;
    if (!may_change(folder_of(path))) {
      throw Error(path,
                  format("it must list the files of {}, but this user cannot change it", folder),
                  kLeaveItToPip);
    }
    record->second = {site, File::open(path).stamp()};
    try {
      for (const RecordRow& row : read_record(read_file(path))) record->second.rows[row.path] = row;
    } catch (const FormatError& error) {
      throw Error(path, error.what(), kLeaveItToPip);
    }
    record->second.old_rows = record->second.rows;
  }
}

OldFolder::Proof PipRecords::proof() const {
  if (records_.empty()) return {};
  return [this](const Entry& file) {
    if (!file.problem.empty() || is_forbidden(file.origin)) return false;
    const std::string real = real_path(file.origin);
    return std::ranges::any_of(std::views::values(records_), [&](const Record& record) {
      if (!is_within(real, record.site)) return false;
      const auto row = record.old_rows.find(path_below(real, record.site));
      return row != record.old_rows.end() && row->second.describes(FileBytes(file));
    });
  };
}

void PipRecords::note_folder(const std::string& folder, const std::string& fresh) {
  const auto owners = owners_.find(folder);
  if (owners == owners_.end()) return;
  Record& first = *owners->second.front();
  const std::string top(path_below(real_path(folder), first.site));
  for (Record* const record : owners->second) {
    std::erase_if(record->rows, [&](const auto& row) { return is_within(row.first, top); });
  }
  if (fresh.empty()) return;
  for (const Entry& file : scan_folder(fresh, {.as_input = false}).files) {
    const std::string path = join_path(top, file.path);
    // A link is listed with the bytes that it leads to, as whoever checks RECORD reads them.
    const Entry content = disk_entry(file.origin, file.path);
    first.rows[path] =
        content.problem.empty() ? record_row(path, FileBytes(content)) : RecordRow{path};
  }
}

void PipRecords::note_shared_file(const std::string& folder, const std::string& path) {
  const auto owners = owners_.find(folder);
  if (owners == owners_.end()) return;
  Record& record = *owners->second.front();
  const std::string real = real_path(path);
  if (!is_within(real, record.site)) return;
  const std::string listed(path_below(real, record.site));
  record.rows[listed] = {listed};
}

void PipRecords::write(Transaction& transaction) const {
  for (const auto& [path, record] : records_) {
    if (record.rows == record.old_rows) continue;
    const auto rows = std::views::values(record.rows);
    transaction.replace(path, record.as_read, record_text({rows.begin(), rows.end()}));
  }
}

}  // namespace opkg
