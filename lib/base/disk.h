#pragma once

#include <optional>
#include <string>

#include "base/file.h"

// Questions about paths on disk. They follow links unless they say otherwise. Where the disk
// gives no answer they throw an Error, and never take that for "no".
namespace opkg {

// Nothing if the path, or the target of a link, is not there.
std::optional<struct stat> find_status(const std::string& path);
// The same for a link itself.
std::optional<struct stat> find_own_status(const std::string& path);
std::optional<FileStamp> find_stamp(const std::string& path);
// Of those that exist.
std::vector<FileId> ids_of(const Strings& paths);

bool is_folder(const std::string& path);
bool is_file(const std::string& path);
bool is_link(const std::string& path);
// True for a dangling link too.
bool exists(const std::string& path);
// Like exists(), but an Error if a folder on the way is a dangling link: what should be behind it
// must not pass for absent.
bool is_present(const std::string& path);
// True if this user may not read the file, or may not enter the folder or one above it.
bool is_forbidden(const std::string& path);

std::string read_link(const std::string& path);

// Sorted names. Throws if there is no such folder.
Strings list_folder(const std::string& path);
// Sorted names of the folders inside; none if `path` is no folder.
Strings subfolders(const std::string& path);

std::string absolute_path(const std::string& path);
// Absolute, with links resolved as far as the path exists.
std::string real_path(const std::string& path);

// Follows no link, and gets past read-only folders. False if something stays.
bool remove_tree(const std::string& path) noexcept;

std::string environment(const char* name);

}  // namespace opkg
