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

// One file of a package. Its content is read on demand: from `container` if it has one, else
// from `generated`, else from the file `origin`.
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
  std::shared_ptr<const File> container;
  uint64_t offset = 0;
  std::shared_ptr<const std::string> generated;

  std::optional<Digest> expected_digest;
  // Edits the content after each read, keeping its size.
  void (*patch)(std::span<char>) = nullptr;

  bool is_on_disk() const { return !container && !generated; }
  Report::Place place() const { return {origin, path}; }
};

using Entries = std::vector<Entry>;

Entry generated_entry(std::string path, std::string content);

void sort_by_path(Entries& entries);
// These take sorted entries.
const Entry* find_entry(const Entries& entries, std::string_view path);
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
