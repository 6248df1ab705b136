#pragma once

#include <sys/stat.h>

#include <compare>
#include <cstdint>
#include <string>

#include "base/text.h"

namespace opkg {

struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;
  auto operator<=>(const FileId&) const = default;
};

// The facts by which opkg sees that a file has changed, without reading it. They include the ctime
// (`changed_ns`), because a user can set the modification time back, but not the ctime.
struct FileStamp {
  FileId id;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;
  bool operator==(const FileStamp&) const = default;
};

FileStamp stamp_of(const struct stat& status);

// An open file or folder, which is closed with this object. Every failure throws an Error that
// calls the file by its `name`.
class File {
 public:
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // Opens a file for reading. This never blocks, even on a FIFO.
  static File open(const std::string& path);
  static File open_folder(const std::string& path);
  // Creates a file that must not exist yet. Errors call it `name`, so that those of a temporary
  // file can name the output that the user asked for.
  static File create(const std::string& path, std::string name, bool executable);
  // Creates a scratch file that has no name on the disk, so that a crash cannot leave it behind.
  static File scratch();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  struct stat status() const;
  FileStamp stamp() const { return stamp_of(status()); }
  // Gives this file the mode of another, and also its owner and group as far as this user may.
  void take_access_of(const struct stat& other) const;

  // Reads less than `size` only at the end of the file.
  size_t read_at(uint64_t offset, char* destination, size_t size) const;
  std::string read_at(uint64_t offset, size_t size) const;
  void write_at(uint64_t offset, Bytes bytes) const;
  // Allocates space ahead where the file system can. Later writes are then cheaper, and a full disk
  // is reported at once.
  void reserve(uint64_t size) const;
  // Has the disk begin to write these bytes, so that sync() has less to wait for.
  void start_sync(uint64_t offset, uint64_t size) const;
  void sync() const;
  // Flushes all that anybody has written to the file system that holds this file.
  void sync_file_system() const;
  // Call this after writing, because network file systems may report a failed write only here.
  void close();

 private:
  int descriptor_;
  std::string name_;
};

std::string read_file(const std::string& path);
// Reads a script or a file of settings. Refuses one that is larger than Limits::kLargestText.
std::string read_text_file(const std::string& path);

// Joins small writes to neighbouring offsets into large ones. Those end at round offsets, which
// lets Linux cache the file in large pages, and saves a quarter of the time.
class WriteBuffer {
 public:
  explicit WriteBuffer(const File& file) : file_(&file) {}

  void seek(uint64_t offset);
  void write(Bytes bytes);
  void flush();
  uint64_t position() const { return offset_ + pending_.size(); }

 private:
  const File* file_;
  uint64_t offset_ = 0;
  std::string pending_;
};

// Joins small reads of neighbouring offsets into large ones.
class ReadBuffer {
 public:
  explicit ReadBuffer(const File& file) : file_(&file) {}

  // Gives less than `size` only at the end of the file. The bytes are valid until the next call.
  Bytes read(uint64_t offset, size_t size);

 private:
  const File* file_;
  uint64_t offset_ = 0;
  size_t filled_ = 0;
  std::string buffer_;
};

// A whole file, mapped into memory for reading.
class MappedFile {
 public:
  explicit MappedFile(const File& file);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Bytes bytes() const { return {static_cast<const char*>(address_), size_}; }
  // Gives back the pages read so far, so that a walk over a large file needs little memory.
  void release() const;

 private:
  void* address_ = nullptr;
  size_t size_;
};

}  // namespace opkg
