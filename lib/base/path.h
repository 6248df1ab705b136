#pragma once

#include <string>
#include <string_view>

// Paths as text. Nothing here looks at the disk.
namespace opkg {

std::string join_path(std::string_view folder, std::string_view name);

// For "a/b/c.tar.GZ": "a/b", "c.tar.GZ", "c.tar" and ".gz".
std::string_view parent_of(std::string_view path);
std::string_view name_of(std::string_view path);
std::string_view stem_of(std::string_view path);
std::string suffix_of(std::string_view path);
// Whether suffix_of() would give this, which is a dot and a word.
bool has_suffix(std::string_view path, std::string_view suffix);

// The folder that holds `path`: "." for a bare name.
std::string folder_of(std::string_view path);

std::string with_suffix(std::string_view path, std::string_view suffix);
std::string without_final_slash(std::string_view path);

// True for `folder` itself too. The empty folder holds every path.
bool is_within(std::string_view path, std::string_view folder);

// What follows `folder` in a path within it.
std::string_view path_below(std::string_view path, std::string_view folder);

std::string_view first_component(std::string_view path);

// Relative, with no empty, "." or ".." component: it cannot leave the folder it is joined to.
bool is_confined_path(std::string_view path);

// The relative path that a link at `path` names, or empty if its text alone does not tell.
std::string link_destination(std::string_view path, std::string_view target);

// A shell pattern matches the path, a folder above it, or either without its leading folders.
bool matches_glob(const std::string& pattern, std::string_view path);

}  // namespace opkg
