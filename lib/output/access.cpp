#include "output/access.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/disk.h"
#include "base/disk_call.h"
#include "base/error.h"
#include "base/path.h"

namespace opkg {
namespace {

bool try_to_change_mode(const std::string& path, mode_t added, mode_t removed) {
  struct stat status = {};
  return disk_call("stat", stat, path.c_str(), &status) == 0 &&
         disk_call("chmod", chmod, path.c_str(), (status.st_mode | added) & ~removed & ALLPERMS) ==
             0;
}

}  // namespace

CreationMask::CreationMask(mode_t mask) : earlier_(umask(mask)) {}

CreationMask::~CreationMask() { umask(earlier_); }

Unsealed::Unsealed(const std::string& folder) {
  const std::string present = is_folder(folder) ? folder : folder_of(folder);
  if (is_folder(present) && !may_change(present) && try_to_change_mode(present, S_IWUSR, 0)) {
    folder_ = present;
  }
}

Unsealed::~Unsealed() {
  if (!folder_.empty()) try_to_change_mode(folder_, 0, S_IWUSR);
}

bool may_change(const std::string& folder) {
  if (disk_call("access", access, folder.c_str(), W_OK) == 0) return true;
  if (errno != EACCES) throw_system_error(folder, "write to it");
  return false;
}

std::string owner_of(const std::string& path) {
  const auto status = find_status(path);
  if (!status) return "nobody";
  return status->st_uid == 0 ? "root" : format("user {}", status->st_uid);
}

void try_to_grant(const std::string& path, mode_t bits) { try_to_change_mode(path, bits, 0); }

void set_mode(const std::string& path, const std::string& shown_as, mode_t mode) {
  if (disk_call("chmod", chmod, path.c_str(), mode) != 0) {
    throw_system_error(shown_as, "set its mode");
  }
}

}  // namespace opkg
