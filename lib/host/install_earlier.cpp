#include "host/install_earlier.h"

#include <unistd.h>

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cann/installer_facts.h"
#include "cann/layout.h"
#include "cann/names.h"
#include "cann/packager_files.h"
#include "output/access.h"
#include "package/scan.h"

namespace opkg {
namespace {

std::string first_blocking(const Scan& scan) {
  for (const Entry& file : scan.files) {
    if (file.stamp.id != FileId()) continue;
    // It could not be looked at, and may be a whole folder.
    if (is_forbidden(folder_of(file.origin))) return folder_of(file.origin);
    if (is_forbidden(file.origin)) return file.origin;
    throw Error(file.origin, file.problem);
  }
  // A read-only folder of this user's own can be made writable.
  const auto blocking = std::ranges::find_if(scan.folders, [](const std::string& folder) {
    const auto status = find_status(folder);
    return status && status->st_uid != geteuid() && !may_change(folder);
  });
  return blocking == scan.folders.end() ? "" : without_final_slash(*blocking);
}

[[noreturn]] void refuse_blocked(const std::string& folder) {
  throw Error(folder, format("this user may not change it: it belongs to {}", owner_of(folder)),
              "run this as that user, or choose another --install-path");
}

}  // namespace

std::string EarlierInstall::blocking_folder(const std::string& folder) {
  return is_forbidden(folder) ? folder : first_blocking(scan_folder(folder, {.as_input = false}));
}

EarlierInstall::EarlierInstall(std::string folder, std::string vendor)
    : package_{.vendor = std::move(vendor), .source = std::move(folder)} {
  if (!is_folder(package_.source)) throw Error(package_.source, "it exists, and is not a folder");
  if (is_forbidden(package_.source)) refuse_blocked(package_.source);
  Scan scan = scan_folder(package_.source, {.as_input = false});
  if (const std::string blocked = first_blocking(scan); !blocked.empty()) refuse_blocked(blocked);
  package_.entries = std::move(scan.files);
  package_.empty_folders = std::move(scan.empty_folders);
  read_receipt();

  // The ops come from the files, since CANN's installer may have been here after the receipt.
  ops_ = op_types_to_install(package_);
  for (const std::string& op : ops_) loose_op_names_.insert(loose_op_name(op));
  for (const Entry& file : files()) {
    const Location location = locate(file.path);
    if (location.role == Role::kernel_object) {
      loose_op_names_.insert(loose_op_name(location.op_folder));
    }
  }
}

void EarlierInstall::read_receipt() {
  const Entry* const file = find_entry(files(), kReceiptFile);
  if (file == nullptr) return;
  // One that cannot be understood vouches for nothing, so it and every other file is kept.
  receipt_.emplace();
  if (is_forbidden(file->origin)) return;
  try {
    receipt_ = Receipt::read(folder());
    is_receipt_understood_ = true;
  } catch (const FormatError&) {
    return;
  }
}

bool EarlierInstall::holds_a_package() const {
  return receipt_ || !ops_.empty() || std::ranges::any_of(files(), [](const Entry& file) {
           const Role role = locate(file.path).role;
           return role == Role::host_library || role == Role::plugin;
         });
}

bool EarlierInstall::is_by_name_a_packages(const Entry& file) const {
  if (is_written_by_installer(file)) return true;
  if (!lies_in_packagers_folder(file.path, package_)) return false;
  if (has_packagers_shape(file.path)) return true;
  const std::string_view op = op_named_by(file.path);
  return may_be_an_ops_file(file.path) &&
         (op == "__init__" || loose_op_names_.contains(loose_op_name(op)));
}

Entries EarlierInstall::users_files(const Receipt& coming) const {
  const auto is_packages = [&](const Entry& file) {
    if (is_machine_litter(file)) return true;
    if (file.path == kReceiptFile) return is_receipt_understood_;
    const Receipt::Item* const successor = coming.find(file.path);
    if (!receipt_) {
      // A vendor's own script must not pass for the installer's, which takes its name.
      const bool is_script = is_one_of(file.path, {kSetEnvScript, kUninstallScript});
      if ((successor != nullptr && !is_script) || is_by_name_a_packages(file)) return true;
    }
    const Receipt::Item* const listed = receipt_ ? receipt_->find(file.path) : nullptr;
    if (listed == nullptr && successor == nullptr) return false;
    const auto item = Receipt::item_on_disk(file);
    return (listed != nullptr && item == *listed) || (successor != nullptr && item == *successor);
  };
  std::vector<uint8_t> is_users(files().size());
  parallel_for(files().size(), [&](size_t, size_t index) {
    is_users[index] = is_packages(files()[index]) ? 0 : 1;
  });
  Entries own;
  for (size_t index = 0; index < files().size(); ++index) {
    if (is_users[index] != 0) own.push_back(files()[index]);
  }
  return own;
}

}  // namespace opkg
