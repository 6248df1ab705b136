#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "base/text.h"

// Paths as text. Nothing here looks at the disk. Each file's path is taken apart dozens of times,
// so the smallest functions are inline.
namespace opkg {

std::string join_path(std::string_view folder, std::string_view name);

// For "a/b/c.tar.GZ", these four return "c.tar.GZ", "a/b", "c.tar" and ".gz".
inline std::string_view name_of(std::string_view path) {
  // memrchr is several times faster than rfind.
  const void* const slash = path.empty() ? nullptr : memrchr(path.data(), '/', path.size());
  return slash == nullptr ? path : path.substr(static_cast<const char*>(slash) - path.data() + 1);
}
inline std::string_view parent_of(std::string_view path) {
  const size_t name_start = path.size() - name_of(path).size();
  return name_start == 0 ? std::string_view() : path.substr(0, std::max<size_t>(name_start - 1, 1));
}
std::string_view stem_of(std::string_view path);
std::string suffix_of(std::string_view path);
// True if suffix_of() would return `suffix`, which must be a dot and a word in lower case.
inline bool has_suffix(std::string_view path, std::string_view suffix) {
  const auto is_same = [](char own, char wanted) {
    return own == wanted || (is_upper(own) && own - 'A' + 'a' == wanted);
  };
  return path.size() >= suffix.size() &&
         std::equal(path.end() - suffix.size(), path.end(), suffix.begin(), is_same);
}

// Like parent_of(), but returns "." for a bare name, so that the result can be opened.
std::string folder_of(std::string_view path);

std::string with_suffix(std::string_view path, std::string_view suffix);
std::string without_final_slash(std::string_view path);

// True if `path` is `folder` or lies below it. Every path lies below the empty folder.
inline bool is_within(std::string_view path, std::string_view folder) {
  if (folder.size() > path.size()) return false;
  const bool ends_at_slash = folder.empty() || folder.back() == '/' ||
                             path.size() == folder.size() || path[folder.size()] == '/';
  return ends_at_slash && path.starts_with(folder);
}

// Returns the part of `path` after `folder`. The path must lie within that folder.
inline std::string_view path_below(std::string_view path, std::string_view folder) {
  path.remove_prefix(folder.size());
  if (path.starts_with('/')) path.remove_prefix(1);
  return path;
}

inline std::string_view first_component(std::string_view path) {
  return path.substr(0, path.find('/'));
}

// True if the path is relative and has no empty, "." or ".." component. Such a path cannot leave
// the folder that it is joined to.
bool is_confined_path(std::string_view path);

// Returns the path to which a link at `path` with the text `target` leads. Returns empty text if
// the link leaves the top folder, or if only the disk could tell.
std::string link_destination(std::string_view path, std::string_view target);

// True if the shell pattern matches the path or a folder above it. The match may start at any
// component, so "b" and "b/*.o" both match "a/b/c.o".
bool matches_glob(const std::string& pattern, std::string_view path);

}  // namespace opkg
