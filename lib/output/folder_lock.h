#pragma once

#include <vector>

#include "base/file.h"
#include "package/scan.h"

namespace opkg {

// Creates output folders, keeps other opkg runs out of them, and clears what a killed run left.
// The lock is on the folder itself, so there is no lock file to ship by accident.
class FolderLock {
 public:
  explicit FolderLock(const Strings& folders);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  // Removes the folders that it created, unless told to keep them.
  ~FolderLock();

  // Refuses a folder that a file is in the way of, and creates nothing.
  static void require_possible(const std::string& folder);

  // A further folder, inside a locked one.
  void create(const std::string& folder);
  void keep_created() { created_.clear(); }

 private:
  bool try_lock_all(const Strings& folders);
  void remove_created();

  std::vector<File> held_;
  Strings created_;
};

}  // namespace opkg
