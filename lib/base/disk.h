#pragma once

#include <optional>
#include <string>

#include "base/file.h"

// Questions about paths on disk. They follow links unless they say otherwise.
namespace opkg {

bool is_folder(const std::string& path);
bool is_file(const std::string& path);
// True for a dangling link too.
bool exists(const std::string& path);
// Like exists(), but an Error if a folder on the way is forbidden or a dangling link: what may be
// behind it must not pass for absent.
bool is_present(const std::string& path);
bool is_link(const std::string& path);
std::optional<FileStamp> find_stamp(const std::string& path);

// Sorted names. Throws if the folder cannot be read.
Strings list_folder(const std::string& path);
// Sorted names of the folders inside; none if `path` is no readable folder.
Strings subfolders(const std::string& path);

std::string absolute_path(const std::string& path);
// Absolute, with links resolved as far as the path exists.
std::string real_path(const std::string& path);

// Follows no link, and gets past read-only folders. What cannot be removed stays.
void remove_tree(const std::string& path) noexcept;

std::string environment(const char* name);

}  // namespace opkg
