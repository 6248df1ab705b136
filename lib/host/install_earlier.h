#pragma once

#include <set>

#include "host/install_receipt.h"
#include "package/package.h"

namespace opkg {

// What lies in a vendor's folder before it is replaced or removed: which ops, and which files that
// no package put there. templates/install_earlier.sh.in follows the same rules.
class EarlierInstall {
 public:
  // Refuses a folder that this user could move, but not look through or clear away.
  EarlierInstall(std::string folder, std::string vendor);

  // The first folder in `folder` of that kind, or empty.
  static std::string blocking_folder(const std::string& folder);

  const std::string& folder() const { return package_.source; }
  const Entries& files() const { return package_.entries; }
  const Entries& empty_folders() const { return package_.empty_folders; }
  const Strings& ops() const { return ops_; }
  // False for a folder of sources, which has no receipt, no op and no host library.
  bool holds_a_package() const;

  // The files that must outlive the folder, given those that take their place. With a receipt,
  // they are all that it does not list as they are now. Without, they are all that the new package
  // lacks, unless their place and name leave no doubt.
  Entries users_files(const Receipt& coming) const;

 private:
  void read_receipt();
  bool is_by_name_a_packages(const Entry& file) const;

  Package package_;
  Strings ops_;
  std::set<std::string> loose_op_names_;
  std::optional<Receipt> receipt_;
  bool is_receipt_understood_ = false;
};

}  // namespace opkg
