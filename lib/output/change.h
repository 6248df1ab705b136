#pragma once

#include <span>

#include "package/entry.h"

namespace opkg {

// A `product` of a build can be made again after a power cut, and flushing it would take longer
// than the job. `data` may be the only copy, so it is flushed to the disk, and is not simply
// deleted after a kill.
enum class Worth : uint8_t { product, data };

// One step of a transaction: a file or folder that is created, replaced or removed by renaming.
//
// The old file or folder keeps a temporary name until the whole transaction is through, so the step
// can be undone. The step also examines it under that name, where nobody else edits it, to prove
// that it is what the job saw and not somebody's newer work.
class Change {
 public:
  enum class Action : uint8_t { create, replace, remove };

  // What the job saw at the path.
  struct Seen {
    FileStamp stamp;
    // For a folder: a hash of its files' names, sizes and modification times, by which a later
    // listing shows whether any was edited, added or removed.
    uint64_t listing = 0;

    static Seen folder_with(std::span<const Entry> files);
  };

  Change(Action action, bool is_folder, Worth worth, std::string path, std::string temporary,
         Seen seen);

  Action action() const { return action_; }
  bool is_folder() const { return is_folder_; }
  bool displaces_folder() const { return is_folder_ && action_ != Action::create; }
  // True if the step may remove files that get no replacement.
  bool takes_away() const { return displaces_folder() || action_ == Action::remove; }
  bool needs_flush() const { return worth_ == Worth::data; }
  bool has_content_to_flush() const { return needs_flush() && action_ != Action::remove; }
  const std::string& path() const { return path_; }
  // The path that holds the new content until place() is called.
  const std::string& temporary() const { return temporary_; }
  void note_written(const FileStamp& stamp) { written_ = stamp; }

  // These three throw an Error if they fail, or if somebody else has changed the path since the job
  // saw it or placed it.
  void require_as_seen() const;
  void place();
  void undo();

  // True from the first rename of place() until undo() has succeeded.
  bool has_effect() const { return is_placed_ || !displaced_.empty(); }
  // Returns where the old file or folder is now, or empty text if it has not been moved.
  const std::string& displaced() const { return displaced_; }

  // Removes whatever has a temporary name.
  void discard() const noexcept;

 private:
  void replace_file_in_steps();
  void write_note() const;
  void displace_folder();
  void move_folder_aside();
  void undo_folder();
  void undo_file();
  std::string aside() const;
  void require_displaced_as_seen() const;

  Action action_;
  bool is_folder_;
  Worth worth_;
  bool is_placed_ = false;
  bool took_steps_ = false;
  std::string path_;
  std::string temporary_;
  std::string displaced_;
  Seen seen_;
  FileStamp written_;
};

}  // namespace opkg
