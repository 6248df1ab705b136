#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/hash.h"
#include "package/report.h"

namespace opkg {

struct Entry;

// Where an entry's bytes come from. Many entries may share one.
class Content {
 public:
  virtual ~Content() = default;
  // Fills all `entry.size` bytes, or throws an Error.
  virtual void read(const Entry& entry, char* destination) const = 0;
};

// The file that the entry's `origin` names, which must still have its `stamp`.
const std::shared_ptr<const Content>& content_on_disk();
// A part of this file, from the entry's `offset` on.
std::shared_ptr<const Content> content_in(std::shared_ptr<const File> file);
// All of the file at this path, which is opened for each read.
std::shared_ptr<const Content> content_at(std::string path);
std::shared_ptr<const Content> content_of(std::string text);

[[noreturn]] void throw_changed(std::string_view path);

// One file of a package: its place there, and how to get its bytes when they are needed.
struct Entry {
  std::string path;    // relative, with `/` between components
  std::string origin;  // where it came from, as the user would name it
  uint64_t size = 0;
  bool executable = false;
  // Set for a link that can be kept as one. The content is then that of its target.
  std::string link_target;
  // Why it cannot be read. That is no failure until a job needs the file.
  std::string problem;

  FileStamp stamp;
  std::shared_ptr<const Content> content = content_on_disk();
  uint64_t offset = 0;

  std::optional<Digest> expected_digest;
  // Edits the content after each read, keeping its size.
  void (*patch)(std::span<char>) = nullptr;

  bool is_on_disk() const { return content == content_on_disk(); }
  Report::Place place() const { return {origin, path}; }
};

using Entries = std::vector<Entry>;

Entry generated_entry(std::string path, std::string content);

void sort_by_path(Entries& entries);
// These take sorted entries.
const Entry* find_entry(const Entries& entries, std::string_view path);
// The same, but quicker if it lies beside `near`, which is one of the entries or null.
const Entry* find_entry_near(const Entries& entries, std::string_view path, const Entry* near);
std::span<const Entry> entries_in(const Entries& entries, std::string_view folder);

uint64_t total_size(const Entries& entries);

// Reads entries into one reused buffer, and refuses any that changed since they were listed.
class EntryReader {
 public:
  // Valid until the next call.
  Bytes read(const Entry& entry);
  void release();

 private:
  struct Free {
    void operator()(char* memory) const { ::operator delete(memory); }
  };
  std::unique_ptr<char, Free> buffer_;
  size_t capacity_ = 0;
};

std::string read_entry(const Entry& entry);
bool have_same_content(const Entry& first, const Entry& second);

}  // namespace opkg
