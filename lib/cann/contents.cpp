#include "cann/contents.h"

#include <array>

#include "base/path.h"
#include "cann/layout.h"

namespace opkg {
namespace {

constexpr std::string_view kHostCode = "host code, which is linked and not embedded";
constexpr std::string_view kAicpuFiles = "AICPU files";

bool has_any_suffix(std::string_view path, std::initializer_list<std::string_view> suffixes) {
  return std::ranges::any_of(suffixes,
                             [&](std::string_view suffix) { return has_suffix(path, suffix); });
}

bool is_litter_name(std::string_view name) {
  if (name.starts_with("._") || name.starts_with(".#") || name.starts_with(".nfs") ||
      name.ends_with('~') || (name.starts_with('#') && name.ends_with('#'))) {
    return true;
  }
  // Nearly every file is a kernel's.
  if (name.ends_with(".o") || name.ends_with(".json")) return false;
  if (has(name, '.') && has_any_suffix(name, {".pyc", ".swp", ".swo", ".bak", ".orig", ".rej"})) {
    return true;
  }
  constexpr auto kNames = std::to_array<std::string_view>(
      {"makefile", "cmakefiles", "cmake_install.cmake", "cmakelists.txt", "__pycache__",
       ".ds_store", "__macosx", "thumbs.db", "desktop.ini", ".git", ".gitkeep", ".gitignore",
       ".ipynb_checkpoints"});
  return std::ranges::any_of(kNames, [&](std::string_view litter) {
    return name.size() == litter.size() && has_suffix(name, litter);
  });
}

// The runtime makes these as links to the loaded library.
bool is_made_by_runtime(std::string_view path) {
  return is_within(path, kTilingFolder) && is_one_of(name_of(path), {kTilingLibrary, kTilingLink});
}

}  // namespace

bool is_litter(std::string_view path) {
  // Nearly every path starts with these folders, whose names are no litter.
  if (is_within(path, kTbeFolder)) path = path_below(path, kTbeFolder);
  while (!path.empty()) {
    const std::string_view name = first_component(path);
    if (is_litter_name(name)) return true;
    path = path_below(path, name);
  }
  return false;
}

bool has_embedded_suffix(std::string_view path) {
  return has_any_suffix(path, {".json", ".so", ".o", ".cpp", ".py"});
}

std::string_view reason_not_embedded(const Entry& entry) {
  const std::string_view path = entry.path;
  if (is_litter(path)) return "litter";
  if (is_within(path, "op_api") || is_within(path, "op_proto") || is_made_by_runtime(path)) {
    return kHostCode;
  }
  if (is_within(path, "op_impl/cpu")) return kAicpuFiles;
  if (!is_within(path, "op_impl") && !is_within(path, "framework")) {
    return "not read from a library";
  }
  const bool is_wanted = locate(path).role == Role::kernel_source ? suffix_of(path) != ".txt"
                                                                  : has_embedded_suffix(path);
  // An entry that cannot be read may be a folder of kernels. It is kept, so that a check reports
  // it.
  return is_wanted || !entry.problem.empty() ? "" : "not read from a library";
}

bool is_code_beside_library(const Entry& entry) {
  return !is_within(entry.path, kKernelFolder) &&
         is_one_of(reason_not_embedded(entry), {kHostCode, kAicpuFiles});
}

}  // namespace opkg
