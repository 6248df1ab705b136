#pragma once

#include <span>

#include "package/entry.h"

namespace opkg {

// One step of a transaction: a file or folder that is created, replaced or removed by renaming.
//
// What the step displaces keeps a temporary name until the whole transaction is through. That is
// how it can be undone, and how it can tell afterwards, without a race, that it displaced what the
// job had seen and not somebody's newer edit.
class Change {
 public:
  enum class Action : uint8_t { create, replace, remove };

  // What the job saw at the path.
  struct Seen {
    FileStamp stamp;
    uint64_t listing = 0;  // for a folder: the fingerprint of its files
  };

  Change(Action action, bool is_folder, std::string path, std::string temporary, Seen seen);

  Action action() const { return action_; }
  bool removes_folder() const { return is_folder_ && action_ == Action::remove; }
  const std::string& path() const { return path_; }
  // Holds the new content until place().
  const std::string& temporary() const { return temporary_; }
  void note_written(const FileStamp& stamp) { written_ = stamp; }

  // Each throws an Error if it cannot be done, or if the path is not as it was seen or left.
  void require_as_seen() const;
  void place();
  void undo();

  // True from the first rename of place() until undo() has succeeded.
  bool has_effect() const { return is_placed_ || !displaced_.empty(); }
  // Where the earlier file or folder is now, or empty.
  const std::string& displaced() const { return displaced_; }

  // Removes whatever has a temporary name.
  void discard() const noexcept;

 private:
  void replace_file_in_steps();
  void replace_folder_in_steps();
  void require_displaced_as_seen() const;

  Action action_;
  bool is_folder_;
  bool is_placed_ = false;
  bool took_steps_ = false;
  std::string path_;
  std::string temporary_;
  std::string displaced_;
  Seen seen_;
  FileStamp written_;
};

// With its mode, owner and times, as far as this user may.
void copy_file(const std::string& from, const std::string& to);

// Changes whenever one of these files is edited or replaced, or the list itself changes.
uint64_t fingerprint_of(std::span<const Entry> files);

}  // namespace opkg
