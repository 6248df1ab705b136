#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/disk_call.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/progress.h"

namespace opkg {
namespace {

// One call moves at most this much, so that Ctrl-C and the progress line work inside a huge file.
constexpr size_t kLargestTransfer = size_t{16} << 20;
constexpr size_t kReadBufferSize = size_t{64} << 10;
constexpr size_t kWriteBufferSize = size_t{128} << 10;

int64_t nanoseconds(const timespec& time) {
  // A file that is dated centuries away overflows this sum, so it is unsigned and wraps around.
  // Equal times still give equal results.
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

File opened(const std::string& path, int flags) {
  const int descriptor = disk_call("open", ::open, path.c_str(), flags | O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_system_error(path, "read it");
  return {descriptor, path};
}

}  // namespace

FileStamp stamp_of(const struct stat& status) {
  return {.id = {status.st_dev, status.st_ino},
          .size = static_cast<uint64_t>(status.st_size),
          .modified_ns = nanoseconds(status.st_mtim),
          .changed_ns = nanoseconds(status.st_ctim)};
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path) { return opened(path, O_NONBLOCK); }

File File::open_folder(const std::string& path) { return opened(path, O_DIRECTORY); }

File File::create(const std::string& path, std::string name, bool executable) {
  const int descriptor = disk_call("open", ::open, path.c_str(),
                                   O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
  if (descriptor < 0) throw_system_error(name, "write it");
  return {descriptor, std::move(name)};
}

File File::scratch() {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  int descriptor = disk_call("open", ::open, folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    std::string path = join_path(folder, "opkg-XXXXXX");
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw_system_error(folder, "make a scratch file here (see TMPDIR)");
    unlink(path.c_str());
  }
  return {descriptor, format("a scratch file in {} (see TMPDIR)", folder)};
}

struct stat File::status() const {
  struct stat status = {};
  if (disk_call("fstat", fstat, descriptor_, &status) != 0) throw_system_error(name_, "read it");
  return status;
}

void File::take_access_of(const struct stat& other) const {
  // Only root may give a file away, and some file systems have neither owners nor modes.
  const auto is_done = [&](int result) {
    if (result != 0 && errno != EPERM && errno != EINVAL && errno != EOPNOTSUPP) {
      throw_system_error(name_, "write it");
    }
    return result == 0;
  };
  const struct stat own = status();
  if ((own.st_uid != other.st_uid || own.st_gid != other.st_gid) &&
      !is_done(disk_call("fchown", fchown, descriptor_, other.st_uid, other.st_gid))) {
    is_done(disk_call("fchown", fchown, descriptor_, own.st_uid, other.st_gid));
  }
  const mode_t mode = (other.st_mode & ACCESSPERMS) | S_IRUSR;
  if (mode != (own.st_mode & ACCESSPERMS)) is_done(disk_call("fchmod", fchmod, descriptor_, mode));
}

size_t File::read_at(uint64_t offset, char* destination, size_t size) const {
  size_t done = 0;
  while (done < size) {
    stop_if_interrupted();
    const ssize_t count =
        disk_call("pread", pread, descriptor_, destination + done,
                  std::min(size - done, kLargestTransfer), static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error(name_, "read it");
    if (count < 0) continue;
    done += count;
    FileProgress::note_handled(count);
  }
  return done;
}

std::string File::read_at(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(read_at(offset, bytes.data(), size));
  return bytes;
}

void File::write_at(uint64_t offset, Bytes bytes) const {
  while (!bytes.empty()) {
    stop_if_interrupted();
    const Bytes part = bytes.substr(0, kLargestTransfer);
    const ssize_t count = disk_call("pwrite", pwrite, descriptor_, part.data(), part.size(),
                                    static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw_system_error(name_, "write it");
    bytes.remove_prefix(count);
    offset += count;
    FileProgress::note_handled(count);
  }
}

void File::reserve(uint64_t size) const {
  if (disk_call("fallocate", fallocate, descriptor_, 0, 0, static_cast<off_t>(size)) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) throw_system_error(name_, "write it");
}

void File::start_sync(uint64_t offset, uint64_t size) const {
  // Any failure shows in sync().
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size),
                  SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  if (disk_call("fsync", fsync, descriptor_) != 0 && errno != EINVAL) {
    throw_system_error(name_, "write it");
  }
}

void File::sync_file_system() const {
  if (disk_call("syncfs", syncfs, descriptor_) != 0) throw_system_error(name_, "write to it");
}

void File::close() {
  if (disk_call("close", ::close, std::exchange(descriptor_, -1)) != 0) {
    throw_system_error(name_, "write it");
  }
}

std::string read_file(const std::string& path) {
  const File file = File::open(path);
  return file.read_at(0, file.stamp().size);
}

std::string read_text_file(const std::string& path) {
  const File file = File::open(path);
  const uint64_t size = file.stamp().size;
  Limits::check_text(path, size);
  return file.read_at(0, size);
}

void WriteBuffer::seek(uint64_t offset) {
  if (offset == position()) return;
  flush();
  offset_ = offset;
}

void WriteBuffer::write(Bytes bytes) {
  while ((position() % kWriteBufferSize) + bytes.size() >= kWriteBufferSize) {
    const size_t beyond = (position() + bytes.size()) % kWriteBufferSize;
    const Bytes part =
        bytes.substr(0, pending_.empty() ? bytes.size() - beyond
                                         : kWriteBufferSize - (position() % kWriteBufferSize));
    bytes.remove_prefix(part.size());
    if (pending_.empty()) {
      file_->write_at(offset_, part);
      offset_ += part.size();
    } else {
      pending_ += part;
      flush();
    }
  }
  if (!bytes.empty() && pending_.capacity() < kWriteBufferSize) pending_.reserve(kWriteBufferSize);
  pending_ += bytes;
}

void WriteBuffer::flush() {
  file_->write_at(offset_, pending_);
  offset_ += pending_.size();
  pending_.clear();
}

Bytes ReadBuffer::read(uint64_t offset, size_t size) {
  if (offset < offset_ || offset - offset_ > filled_ || size > filled_ - (offset - offset_)) {
    const size_t wanted = std::max(size, kReadBufferSize);
    buffer_.resize(std::max(buffer_.size(), wanted));
    filled_ = file_->read_at(offset, buffer_.data(), wanted);
    offset_ = offset;
  }
  return Bytes(buffer_.data(), filled_).substr(offset - offset_, size);
}

MappedFile::MappedFile(const File& file) : size_(file.stamp().size) {
  if (size_ == 0) return;
  address_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (address_ == MAP_FAILED) throw_system_error(file.name(), "read it");
}

MappedFile::~MappedFile() {
  if (size_ > 0) munmap(address_, size_);
}

void MappedFile::release() const {
  if (size_ > 0) madvise(address_, size_, MADV_DONTNEED);
}

}  // namespace opkg
