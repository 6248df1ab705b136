#pragma once

#include <archive.h>

#include <exception>
#include <map>
#include <optional>
#include <set>

#include "container/compression.h"
#include "package/scan.h"

namespace opkg {

struct FileSpan {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// Turns an archive's headers into the tree that unpacking it would give, and raises a FormatError
// for any that would be written outside that tree. A link that leads outside is never followed: it
// becomes an entry with a problem.
class UnpackedTree {
 public:
  UnpackedTree(std::string archive_name, uint64_t archive_size);

  // A file or a link takes the place of an earlier one of its name, as it does with `tar x`.
  void add_file(std::string_view name, Entry content);
  void add_folder(std::string_view name);
  void add_link(std::string_view name, std::string target);
  // Some formats store a file's content with its last name. It is then that of all its names.
  void add_hard_link(std::string_view name, std::string_view target, std::optional<Entry> content);

  // True if a file or a link has this name already.
  bool holds(std::string_view name) const;
  // Makes the tree what pip would install: it writes each link as a file that holds the link's
  // text, and makes no folder that has no file in it.
  void keep_only_files();

  // A link to a folder becomes a copy of that folder, so that no writer has to handle such links.
  Scan finish() &&;

 private:
  std::string claim(std::string_view name);
  void count(std::string_view path, uint64_t size, uint64_t weight = 1);
  bool has_children(const std::string& folder) const;
  void require_no_file_as_folder() const;
  std::optional<std::string> resolve(const std::string& link, int& hops) const;
  void expand(const std::string& link, const std::string& path, int depth, Entries& out);
  Entry placed(Entry entry, std::string path) const;

  std::string archive_name_;
  uint64_t archive_size_;
  uint64_t entry_count_ = 0;
  uint64_t unpacked_size_ = 0;
  std::map<std::string, Entry, std::less<>> files_;
  // Where the next file probably belongs. Most archives are nearly in the order of their paths.
  decltype(files_)::iterator next_file_ = files_.end();
  std::map<std::string, std::string, std::less<>> links_;
  std::set<std::string> folders_;
  // The content of each file that has several names, and for each such name its index here.
  Entries shared_contents_;
  std::map<std::string, size_t> shared_names_;
};

// The part of reading a container that is the same for every format. It undoes any compression,
// takes members from libarchive, lets an UnpackedTree apply the limits and refuse unsafe paths, and
// writes the members' bytes to one scratch file that all the entries share.
class Unpacker {
 public:
  // libarchive's function that turns a format on, such as archive_read_support_format_cpio.
  using Enable = int (*)(archive*);

  // Unpacks a whole file. `kind` names its format in messages. Only a format that needs more than
  // libarchive does has to take the steps below one by one.
  static Scan read_all(const File& file, std::string_view kind, Enable enable);

  // The limit on the unpacked size is a multiple of `stored_size`.
  Unpacker(const File& file, FileSpan span, uint64_t stored_size, std::string_view kind,
           Enable enable);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  archive* reader() const { return reader_.get(); }
  UnpackedTree& tree() { return tree_; }

  // Returns false if libarchive does not find the format.
  bool open();
  // Returns null after the last member.
  archive_entry* next_header() const;
  void add(archive_entry* header, const std::string& name);
  // For a caller that unpacks some members itself. Before the first member, it leaves room for them
  // at the start of spool_file(). It then adds each with the place of its bytes there.
  void leave_room(uint64_t size) { spooled_.seek(size); }
  Entry in_spool(archive_entry* header, uint64_t offset) const;
  const File& spool_file() const { return *spool_; }
  // Opens the archive and adds every member. Returns the archive's size without its compression.
  uint64_t add_all();
  Scan finish() &&;

 private:
  static la_ssize_t supply(archive* reader, void* self, const void** data);
  static la_int64_t seek(archive* reader, void* self, la_int64_t offset, int from);
  Bytes next_stored();
  Bytes next_from(Decompressor& decompressor);

  // Throws what supply() kept, or else libarchive's own message as a FormatError.
  [[noreturn]] void fail(std::string_view member = {}) const;
  void rethrow_failure() const;
  void spool(const std::string& name, uint64_t size);

  const File& file_;
  FileSpan span_;
  uint64_t stored_size_;
  uint64_t position_ = 0;  // in the span
  uint64_t decompressed_size_ = 0;
  std::string_view kind_;
  UnpackedTree tree_;
  std::shared_ptr<const File> spool_;
  std::shared_ptr<const Content> spool_content_;
  WriteBuffer spooled_;
  std::string stored_;
  std::exception_ptr failure_;  // kept, since it must not pass through libarchive's C code
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  std::optional<Decompressor> decompressor_;  // last, so that its thread ends first
};

inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace opkg
