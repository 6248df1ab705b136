#pragma once

#include <map>
#include <set>

#include "package/scan.h"

namespace opkg {

// Turns an archive's headers into the tree that unpacking it would give, and raises a FormatError
// for any that would reach outside that tree.
class UnpackedTree {
 public:
  UnpackedTree(std::string archive_name, uint64_t archive_size);

  void add_file(std::string_view name, Entry content);
  void add_folder(std::string_view name);
  void add_link(std::string_view name, std::string target);
  void add_hard_link(std::string_view name, std::string_view target);

  // Links to folders become copies of those folders, so no writer ever meets one.
  Scan finish() &&;

 private:
  std::string claim(std::string_view name);
  void count(std::string_view path, uint64_t size, uint64_t weight = 1);
  bool has_children(const std::string& folder) const;
  void require_no_file_as_folder() const;
  std::string resolve(const std::string& link, int& hops) const;
  void expand(const std::string& link, const std::string& path, int depth, Entries& out);
  Entry placed(Entry entry, const std::string& path) const;

  std::string archive_name_;
  uint64_t archive_size_;
  uint64_t entry_count_ = 0;
  uint64_t unpacked_size_ = 0;
  std::map<std::string, Entry, std::less<>> files_;
  std::map<std::string, std::string, std::less<>> links_;
  std::set<std::string> folders_;
};

}  // namespace opkg
