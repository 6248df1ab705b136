#include "output/outputs.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/disk.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/progress.h"

namespace opkg {
namespace {

// The status of the regular file at `path`, if there is one. Refuses to replace anything else.
std::optional<struct stat> replaced_file(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  if (S_ISREG(status.st_mode)) return status;
  throw Error(path, format("cannot write it: it is {}",
                           S_ISDIR(status.st_mode) ? "a folder" : "not a regular file"));
}

bool is_unchanged(const std::string& path, const File& fresh) {
  const auto old = replaced_file(path);
  struct stat status = {};
  if (!old || fstat(fresh.descriptor(), &status) != 0 || status.st_size != old->st_size ||
      ((status.st_mode & ~old->st_mode) & S_IXUSR) != 0 || access(path.c_str(), R_OK) != 0) {
    return false;
  }
  constexpr size_t kBlock = size_t{128} << 10;
  const File existing = File::open(path);
  for (off_t offset = 0; offset < status.st_size; offset += kBlock) {
    if (existing.read_at(offset, kBlock) != fresh.read_at(offset, kBlock)) return false;
  }
  return true;
}

// Where the file system cannot exchange two names. A file is still replaced in one step; a
// folder is missing for a moment.
bool swap_in_steps(const std::string& first, const std::string& second) {
  const std::string aside = first + "-old";
  const bool linked = link(second.c_str(), aside.c_str()) == 0;
  if (!linked && rename(second.c_str(), aside.c_str()) != 0) return false;
  if (rename(first.c_str(), second.c_str()) == 0) {
    return rename(aside.c_str(), first.c_str()) == 0;
  }
  const int cause = errno;
  linked ? unlink(aside.c_str()) : rename(aside.c_str(), second.c_str());
  errno = cause;
  return false;
}

// Exchanges two names, of which either may be missing. Doing it twice undoes it.
bool swap_names(const std::string& first, const std::string& second) {
  if (renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0) {
    return true;
  }
  const int cause = errno;
  if (!exists(second)) return rename(first.c_str(), second.c_str()) == 0;
  if (!exists(first)) return rename(second.c_str(), first.c_str()) == 0;
  if (cause == EINVAL || cause == ENOSYS || cause == EOPNOTSUPP) {
    return swap_in_steps(first, second);
  }
  errno = cause;
  return false;
}

}  // namespace

Outputs::Outputs(const Strings& folders, Flush flush) : lock_(folders), flush_(flush) {}

Outputs::~Outputs() { discard_temporaries(); }

Outputs::Pending& Outputs::add(Kind kind, const std::string& path, const std::string& folder) {
  static const pid_t process = getpid();
  const std::scoped_lock lock(mutex_);
  const std::string name = format("{}{}-{}", kTemporaryPrefix, process, next_number_++);
  return pending_.emplace_back(
      Pending{.kind = kind, .path = path, .temporary = join_path(folder, name)});
}

const File& Outputs::file(const std::string& path, bool executable) {
  replaced_file(path);
  Pending& pending = add(Kind::file, path, folder_of(path));
  return pending.file.emplace(File::create(pending.temporary, path, executable));
}

void Outputs::text(const std::string& path, Bytes content) {
  const auto old = replaced_file(path);
  if (old && static_cast<size_t>(old->st_size) == content.size() &&
      access(path.c_str(), R_OK) == 0 && read_file(path) == content) {
    return;
  }
  File file = File::create(add(Kind::file, path, folder_of(path)).temporary, path, false);
  // Rewriting a user's file must not change who may read it.
  if (old) fchmod(file.descriptor(), (old->st_mode & 0777) | S_IRUSR);
  file.write_at(0, content);
  finish_writing(file);
}

std::string Outputs::tree(const std::string& path, const std::string& home) {
  const Pending& pending = add(Kind::tree, path, home);
  if (mkdir(pending.temporary.c_str(), 0777) != 0) throw_system_error(path, "write it");
  return pending.temporary;
}

void Outputs::remove(const std::string& path) {
  if (exists(path)) add(Kind::removal, path, folder_of(path));
}

void Outputs::finish_writing(File& file) const {
  if (flush_ == Flush::yes) file.sync();
  file.close();
}

void Outputs::swap_into_place(const Pending& pending) {
  if (!swap_names(pending.temporary, pending.path)) {
    throw_system_error(pending.path, pending.kind == Kind::removal ? "remove it" : "replace it");
  }
}

Strings Outputs::commit() {
  progress.begin("finishing", 0);
  std::vector<Pending*> changes;
  for (Pending& pending : pending_) {
    if (pending.file && is_unchanged(pending.path, *pending.file)) continue;
    if (pending.file) finish_writing(*pending.file);
    changes.push_back(&pending);
  }

  try {
    parallel_for(changes.size(), [&](size_t, size_t index) {
      swap_into_place(*changes[index]);
      changes[index]->is_placed = true;
    });
  } catch (...) {
    for (const Pending* pending : changes) {
      if (pending->is_placed) swap_names(pending->temporary, pending->path);
    }
    throw;
  }
  lock_.keep_created();

  Strings changed;
  for (const Pending* pending : changes) changed.push_back(pending->path);
  std::ranges::sort(changed);
  parallel_for(pending_.size(),
               [&](size_t, size_t index) { remove_tree(pending_[index].temporary); });
  pending_.clear();
  return changed;
}

void Outputs::discard_temporaries() noexcept {
  for (const Pending& pending : pending_) remove_tree(pending.temporary);
}

}  // namespace opkg
