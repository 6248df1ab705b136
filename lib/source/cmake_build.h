#pragma once

#include "source/tree_files.h"

namespace opkg {

inline constexpr std::string_view kCMakeCache = "CMakeCache.txt";
inline constexpr std::string_view kInstallScript = "cmake_install.cmake";

// The top folder of a CMake build. CMake records absolute paths, but trees are copied and moved, so
// this tells where a recorded path is now. A moved tree gets nothing from outside its own build and
// source folders: what lies at the old place may be another build.
class CMakeBuild {
 public:
  CMakeBuild(const TreeFiles& files, std::string top);

  const TreeFiles& files() const { return *files_; }
  const std::string& top() const { return top_; }

  bool has_cache() const { return has_cache_; }
  // The cache's `vendor_name`, or empty.
  const std::string& cached_vendor() const { return cached_vendor_; }

  // The recorded path of the top install script. Empty if this is no top of a build that has one.
  std::string install_script() const;

  bool is_moved() const { return is_moved_; }
  // Nothing if the path is out of this tree's reach.
  std::optional<std::string> locate(const std::string& recorded) const;
  // Whether a path, with its links followed, is in reach.
  bool reaches(const std::string& path) const;

 private:
  void read_recorded_folders();
  bool lies_where_it_was_made() const;
  void find_moved_source();

  const TreeFiles* files_;
  std::string top_;
  bool has_cache_;
  std::string cached_vendor_;
  std::string recorded_build_;
  std::string recorded_source_;
  bool is_moved_ = false;
  // For a moved tree. The second is empty if the source folder did not come along.
  std::string real_top_;
  std::string source_;
};

// A script's text. Raises a FormatError if it is too large for one, and an Error if unreadable.
std::string read_cmake_script(const TreeFiles& files, const std::string& path);

}  // namespace opkg
