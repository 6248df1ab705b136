#pragma once

#include <sys/types.h>

#include <string>

// The modes of files and folders, for a job that installs.
namespace opkg {

// While it lives, new files and folders lack these mode bits.
class CreationMask {
 public:
  explicit CreationMask(mode_t mask);
  CreationMask(const CreationMask&) = delete;
  CreationMask& operator=(const CreationMask&) = delete;
  ~CreationMask();

 private:
  mode_t earlier_;
};

// While it lives, a read-only folder of this user's is writable. For a folder that does not exist
// yet, that is the one above it.
class Unsealed {
 public:
  explicit Unsealed(const std::string& folder);
  Unsealed(const Unsealed&) = delete;
  Unsealed& operator=(const Unsealed&) = delete;
  ~Unsealed();

 private:
  std::string folder_;  // empty if it was left as it is
};

// True if this user may add and remove names in the folder.
bool may_change(const std::string& folder);

// "root" or "user 1000". A static program cannot look names up.
std::string owner_of(const std::string& path);

// Adds mode bits as far as this user may.
void try_to_grant(const std::string& path, mode_t bits);

// For what a transaction has yet to put in place.
void set_mode(const std::string& path, const std::string& shown_as, mode_t mode);

}  // namespace opkg
