#include "source/tree_files.h"

#include "base/disk.h"

namespace opkg {
namespace {

class DiskFiles : public TreeFiles {
 public:
  bool exists(const std::string& path) const override { return opkg::exists(path); }
  bool is_present(const std::string& path) const override { return opkg::is_present(path); }
  bool is_folder(const std::string& path) const override { return opkg::is_folder(path); }
  bool is_link(const std::string& path) const override { return opkg::is_link(path); }
  std::string real_path(const std::string& path) const override { return opkg::real_path(path); }
  Strings names_in(const std::string& folder) const override { return list_folder(folder); }
  Strings subfolders(const std::string& folder) const override { return opkg::subfolders(folder); }
  std::string shown(const std::string& path) const override { return path; }

  std::optional<FileId> identity(const std::string& path) const override {
    const auto stamp = find_stamp(path);
    return stamp ? std::optional(stamp->id) : std::nullopt;
  }

  Entry entry(const std::string& path) const override {
    Entry file = disk_entry(path, "");
    if (is_link(path)) file.link_target = read_link(path);
    return file;
  }

  Scan scan(const std::string& folder, const ScanOptions& options) const override {
    return scan_folder(folder, options);
  }
};

}  // namespace

const TreeFiles& files_on_disk() {
  static const DiskFiles disk;
  return disk;
}

}  // namespace opkg
