#include "base/path.h"

#include <fnmatch.h>

#include "base/text.h"

namespace opkg {

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + name.size() + 1);
  path += folder;
  if (!folder.empty() && !name.empty() && !folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

std::string_view stem_of(std::string_view path) {
  const std::string_view name = name_of(path);
  return name.substr(0, name.rfind('.'));
}

std::string suffix_of(std::string_view path) {
  const std::string_view name = name_of(path);
  return lower(name.substr(std::min(name.rfind('.'), name.size())));
}

std::string folder_of(std::string_view path) {
  const std::string_view parent = parent_of(path);
  return parent.empty() ? "." : std::string(parent);
}

std::string with_suffix(std::string_view path, std::string_view suffix) {
  const std::string_view name = name_of(path);
  path.remove_suffix(name.size() - stem_of(name).size());
  std::string result;
  result.reserve(path.size() + suffix.size());
  result.append(path).append(suffix);
  return result;
}

std::string without_final_slash(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return std::string(path);
}

bool is_confined_path(std::string_view path) {
  if (path.find('\0') != std::string_view::npos) return false;
  while (true) {
    const std::string_view component = first_component(path);
    if (is_one_of(component, {"", ".", ".."})) return false;
    if (component.size() == path.size()) return true;
    path.remove_prefix(component.size() + 1);
  }
}

std::string link_destination(std::string_view path, std::string_view target) {
  std::string_view folder = parent_of(path);
  while (target.starts_with("./")) target.remove_prefix(2);
  for (; target.starts_with("../") && !folder.empty(); target.remove_prefix(3)) {
    folder = parent_of(folder);
  }
  return is_confined_path(target) ? join_path(folder, target) : std::string();
}

bool matches_glob(const std::string& pattern, std::string_view path) {
  const std::string whole(path);
  const std::string glob = without_final_slash(pattern);
  for (size_t start = 0; start < whole.size();) {
    if (fnmatch(glob.c_str(), &whole[start], FNM_LEADING_DIR) == 0) return true;
    start += first_component(path.substr(start)).size() + 1;
  }
  return false;
}

}  // namespace opkg
