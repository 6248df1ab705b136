#include "output/change.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/disk.h"
#include "base/disk_call.h"
#include "base/error.h"
#include "base/path.h"
#include "output/temporaries.h"
#include "package/scan.h"

namespace opkg {
namespace {

// These leave the cause of a failure in errno.
bool rename_with(unsigned flags, const std::string& from, const std::string& to) {
  return disk_call("renameat2", renameat2, AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) ==
         0;
}

bool rename_over(const std::string& from, const std::string& to) {
  return disk_call("rename", rename, from.c_str(), to.c_str()) == 0;
}

bool is_unsupported(int error) { return error == EINVAL || error == ENOSYS || error == EOPNOTSUPP; }

// Fails with EEXIST where a plain rename would overwrite.
bool rename_to_free_name(const std::string& from, const std::string& to) {
  if (rename_with(RENAME_NOREPLACE, from, to)) return true;
  if (!is_unsupported(errno)) return false;
  if (!exists(to)) return rename_over(from, to);
  errno = EEXIST;
  return false;
}

// Renaming and linking move a file's ctime, so that is left out here.
bool still_has(const std::string& path, const FileStamp& stamp) {
  const auto status = find_own_status(path);
  if (!status) return false;
  const FileStamp now = stamp_of(*status);
  return now.id == stamp.id && now.size == stamp.size && now.modified_ns == stamp.modified_ns;
}

std::string beside(const std::string& temporary, std::string_view ending) {
  return temporary + std::string(ending);
}

}  // namespace

void copy_file(const std::string& from, const std::string& to) {
  constexpr size_t kBlock = size_t{1} << 20;
  const File original = File::open(from);
  const struct stat status = original.status();
  File copy = File::create(to, from, false);
  copy.take_access_of(status);
  for (off_t offset = 0; offset < status.st_size; offset += kBlock) {
    copy.write_at(offset, original.read_at(offset, kBlock));
  }
  const std::array times = {status.st_atim, status.st_mtim};
  disk_call("futimens", futimens, copy.descriptor(), times.data());
  copy.close();
}

uint64_t fingerprint_of(std::span<const Entry> files) {
  uint64_t sum = 0;
  for (const Entry& file : files) {
    const std::array<uint64_t, 3> facts = {file.stamp.id.inode, file.stamp.size,
                                           static_cast<uint64_t>(file.stamp.modified_ns)};
    sum += std::hash<Bytes>()({reinterpret_cast<const char*>(facts.data()), sizeof facts});
  }
  return sum;
}

Change::Change(Action action, bool is_folder, std::string path, std::string temporary, Seen seen)
    : action_(action),
      is_folder_(is_folder),
      path_(std::move(path)),
      temporary_(std::move(temporary)),
      seen_(seen) {}

void Change::require_as_seen() const {
  if (action_ == Action::create || is_folder_) return;
  const auto status = find_own_status(path_);
  if (!status || stamp_of(*status) != seen_.stamp) throw_changed(path_);
}

void Change::require_displaced_as_seen() const {
  if (!is_folder_) {
    if (!still_has(displaced_, seen_.stamp)) throw_changed(path_);
    return;
  }
  const Entries files = scan_folder(displaced_, {.as_input = false}).files;
  for (const Entry& file : files) {
    if (file.stamp.id == FileId()) throw Error(join_path(path_, file.path), file.problem);
  }
  if (fingerprint_of(files) != seen_.listing) throw_changed(path_);
}

void Change::place() {
  if (action_ == Action::create) {
    is_placed_ = rename_to_free_name(temporary_, path_);
    if (is_placed_) return;
    if (errno == EEXIST) throw_changed(path_);
    throw_system_error(path_, "write it");
  }
  if (action_ == Action::remove) {
    if (!rename_over(path_, temporary_)) throw_system_error(path_, "remove it");
    displaced_ = temporary_;
  } else if (rename_with(RENAME_EXCHANGE, temporary_, path_)) {
    is_placed_ = true;
    displaced_ = temporary_;
  } else if (!is_unsupported(errno)) {
    throw_system_error(path_, "replace it");
  } else if (is_folder_) {
    replace_folder_in_steps();
  } else {
    replace_file_in_steps();
    return;
  }
  require_displaced_as_seen();
}

// The file itself is never moved, so its name is never missing, even after a kill.
void Change::replace_file_in_steps() {
  took_steps_ = true;
  const std::string backup = beside(temporary_, kBackupEnding);
  const bool is_linked = disk_call("link", link, path_.c_str(), backup.c_str()) == 0;
  if (!is_linked) copy_file(path_, backup);
  if (!still_has(path_, seen_.stamp)) throw_changed(path_);
  if (!rename_over(temporary_, path_)) throw_system_error(path_, "replace it");
  is_placed_ = true;
  displaced_ = backup;
  if (is_linked) require_displaced_as_seen();
}

// The folder is missing for a moment. After a kill just then, the note lets the next run restore
// it.
void Change::replace_folder_in_steps() {
  took_steps_ = true;
  File note = File::create(beside(temporary_, kNoteEnding), path_, false);
  note.write_at(0, path_below(path_, parent_of(temporary_)));
  note.sync();
  note.close();
  const std::string aside = beside(temporary_, kAsideEnding);
  if (!rename_over(path_, aside)) throw_system_error(path_, "replace it");
  displaced_ = aside;
  if (!rename_over(temporary_, path_)) throw_system_error(path_, "replace it");
  is_placed_ = true;
}

void Change::undo() {
  // Somebody has built on our new file already, and undoing would lose their work.
  if (is_placed_ && !is_folder_ && !still_has(path_, written_)) throw_changed(path_);
  const auto require = [&](bool succeeded) {
    if (!succeeded) throw_system_error(path_, "put it back");
  };
  if (is_placed_ && !displaced_.empty() && !(is_folder_ && took_steps_)) {
    require(took_steps_ ? rename_over(displaced_, path_)
                        : rename_with(RENAME_EXCHANGE, displaced_, path_));
  } else {
    if (is_placed_) require(rename_over(path_, temporary_));
    is_placed_ = false;
    if (!displaced_.empty()) require(rename_to_free_name(displaced_, path_));
  }
  is_placed_ = false;
  displaced_.clear();
}

void Change::discard() const noexcept {
  if (action_ == Action::create && is_placed_) return;
  // A passing fault should not leave a hidden file for the build to ship.
  const auto remove = [](const std::string& path) {
    if (remove_tree(path)) return true;
    return remove_tree(path);
  };
  remove(temporary_);
  if (!took_steps_) return;
  if (remove(beside(temporary_, is_folder_ ? kAsideEnding : kBackupEnding)) && is_folder_) {
    remove(beside(temporary_, kNoteEnding));
  }
}

}  // namespace opkg
