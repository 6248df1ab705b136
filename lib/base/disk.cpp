#include "base/disk.h"

#include <dirent.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/path.h"

namespace opkg {
namespace {

using StatFunction = int (*)(const char*, struct stat*);

mode_t file_type(const std::string& path, StatFunction query) {
  struct stat status = {};
  return query(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

// Leaves the cause in errno when it fails.
std::optional<Strings> read_names(const std::string& path) {
  const std::unique_ptr<DIR, CloseFolder> folder(opendir(path.c_str()));
  if (!folder) return std::nullopt;
  Strings names;
  while (true) {
    errno = 0;
    const dirent* const item = readdir(folder.get());
    if (item == nullptr) break;
    if (!is_one_of(item->d_name, {".", ".."})) names.emplace_back(item->d_name);
  }
  if (errno != 0) return std::nullopt;
  std::ranges::sort(names);
  return names;
}

}  // namespace

bool is_folder(const std::string& path) { return file_type(path, stat) == S_IFDIR; }
bool is_file(const std::string& path) { return file_type(path, stat) == S_IFREG; }
bool exists(const std::string& path) { return file_type(path, lstat) != 0; }
bool is_link(const std::string& path) { return file_type(path, lstat) == S_IFLNK; }

bool is_present(const std::string& path) {
  if (exists(path)) return true;
  const std::string folder = folder_of(path);
  if (folder == path || !is_present(folder) || is_file(folder)) return false;
  if (access(folder.c_str(), X_OK) != 0) throw_system_error(folder, "read this folder");
  return false;
}

std::optional<FileStamp> find_stamp(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return stamp_of(status);
}

Strings list_folder(const std::string& path) {
  auto names = read_names(path);
  if (!names) throw_system_error(path, "read this folder");
  return std::move(*names);
}

Strings subfolders(const std::string& path) {
  Strings names = read_names(path).value_or(Strings());
  std::erase_if(names, [&](const std::string& name) { return !is_folder(join_path(path, name)); });
  return names;
}

std::string absolute_path(const std::string& path) {
  if (path.starts_with('/')) return path;
  std::error_code error;
  const std::string here = std::filesystem::current_path(error).string();
  if (error) throw Error(".", format("cannot find the current folder: {}", error.message()));
  return path == "." ? here : join_path(here, path);
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const std::string absolute = absolute_path(path);
  const auto resolved = std::filesystem::weakly_canonical(absolute, error);
  return without_final_slash(error ? absolute : resolved.string());
}

void remove_tree(const std::string& path) noexcept {
  if (unlink(path.c_str()) == 0 || file_type(path, lstat) != S_IFDIR) return;
  chmod(path.c_str(), 0700);
  for (const std::string& name : read_names(path).value_or(Strings())) {
    remove_tree(join_path(path, name));
  }
  rmdir(path.c_str());
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace opkg
