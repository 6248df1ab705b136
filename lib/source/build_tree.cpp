#include "source/build_tree.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/settings_file.h"
#include "cann/layout.h"
#include "source/binary_folder.h"
#include "source/filters.h"
#include "source/kinds.h"
#include "source/known_layout.h"

namespace opkg {
namespace {

constexpr int kDeepestKernelFolder = 5;
constexpr std::string_view kCache = "CMakeCache.txt";

// These hold many files, and copies of a package but never a kernel folder.
bool is_searched(std::string_view name, bool in_kernel_folder) {
  return !name.starts_with('.') && !is_one_of(name, {"CMakeFiles", "_CPack_Packages", "op_impl"}) &&
         !(in_kernel_folder && is_one_of(name, {"binary", "tbe"}));
}

// Level by level, so that a folder which links lead to as well is visited once, by its shortest
// path.
Strings folders_with_ops_info(const std::string& root) {
  Strings found;
  std::set<FileId> seen;
  Strings level = {root};
  for (int depth = 0; depth <= kDeepestKernelFolder; ++depth) {
    Strings next;
    for (const std::string& folder : level) {
      stop_if_interrupted();
      const auto stamp = find_stamp(folder);
      if (!stamp || !seen.insert(stamp->id).second) continue;
      const auto marker = find_stamp(join_path(folder, kOpInfoMarker));
      if (marker && seen.insert(marker->id).second) found.push_back(folder);
      for (const std::string& name :
           depth < kDeepestKernelFolder ? subfolders(folder) : Strings()) {
        if (is_searched(name, marker.has_value())) next.push_back(join_path(folder, name));
      }
    }
    level = std::move(next);
  }
  return found;
}

SettingsFile read_cache(const std::string& top) {
  const std::string path = join_path(top, kCache);
  return SettingsFile(exists(path) ? read_entry(disk_entry(path, "")) : "",
                      SettingsFile::Notes::kept);
}

std::string find_kernel_folder(const std::string& root) {
  Strings found = folders_with_ops_info(root);
  std::ranges::sort(found);
  if (found.size() > 1) {
    throw Error(root, format("it holds several kernel folders: {}", join(found, ", ")),
                "name one with -k");
  }
  if (!found.empty()) return found.front();
  for (const char* const name : {"op_kernel/ascendc_kernels", "op_kernel", "ascendc_kernels"}) {
    if (is_present(join_path(join_path(root, name), "binary"))) return join_path(root, name);
  }
  return {};
}

// The user may name the project above the build tree, or the kernel folder inside it.
std::string find_top(const std::string& root, const std::string& kernel_folder) {
  const std::string real_root = real_path(root);
  const std::string real_kernels = real_path(kernel_folder);
  if (exists(join_path(root, kCache)) || !is_within(real_kernels, real_root)) return root;
  for (std::string_view below = path_below(real_kernels, real_root); !below.empty();
       below = parent_of(below)) {
    if (exists(join_path(join_path(root, below), kCache))) return join_path(root, below);
  }
  for (const char* const above : {"..", "../.."}) {
    const std::string top = join_path(root, above);
    if (real_kernels == real_root && !read_cache(top).value("vendor_name:STRING").empty()) {
      return top;
    }
  }
  return root;
}

std::string vendor_of(const std::string& top) {
  const SettingsFile cache = read_cache(top);
  for (const char* const key : {"vendor_name:STRING", "vendor_name:UNINITIALIZED"}) {
    if (!cache.value(key).empty()) return cache.value(key);
  }
  return std::string(kDefaultVendor);
}

}  // namespace

std::optional<Package> read_build_tree(const std::string& root, const ReadOptions& options) {
  std::string kernel_folder = without_final_slash(options.kernel_folder);
  if (kernel_folder.empty()) {
    kernel_folder = find_kernel_folder(root);
    if (kernel_folder.empty()) return std::nullopt;
  } else if (!is_folder(kernel_folder)) {
    throw Error(kernel_folder, "there is no such kernel folder", "check -k, or leave it out");
  } else if (!is_present(join_path(kernel_folder, "binary")) &&
             !is_present(join_path(kernel_folder, kOpInfoMarker))) {
    throw Error(kernel_folder,
                format("it is no kernel folder: it holds neither binary/ nor {}/", kOpInfoMarker),
                "give -k the folder above binary/, or leave it out");
  }
  const std::string top = find_top(root, kernel_folder);

  Package package{.vendor = vendor_of(top), .traits = kinds::kBuildTree, .source = root};
  if (!is_confined_path(package.vendor) || contains(package.vendor, "/")) {
    package.vendor = kDefaultVendor;
  }
  if (exists(join_path(top, kCache))) package.consulted.push_back(join_path(top, kCache));
  read_known_layout(package, files_on_disk(), top, kernel_folder, options);
  return package;
}

std::string find_binary_folder(const std::string& path) {
  if (!is_folder(path)) throw Error(path, "there is no such folder");
  if (name_of(path) == "binary") return path;
  // A vendor tree's kernel folder has the same shape.
  if (is_folder(join_path(path, kKernelFolder))) return join_path(path, kKernelFolder);
  const std::string kernel_folder = find_kernel_folder(path);
  return kernel_folder.empty() ? path : join_path(kernel_folder, "binary");
}

Package read_binary_folder(const std::string& folder, const ReadOptions& options) {
  Package package{
      .vendor = std::string(kDefaultVendor), .traits = kinds::kBuildTree, .source = folder};
  add_ops_info(package, files_on_disk(),
               name_of(folder) == "binary" ? folder_of(folder) : join_path(folder, ".."), options);
  add_binary_folder(package, files_on_disk(), folder, options);
  std::erase_if(package.entries, [](const Entry& entry) {
    return !is_within(entry.path, kKernelFolder) && locate(entry.path).role != Role::ops_info;
  });
  drop_litter(package);
  package.settle();
  return package;
}

}  // namespace opkg
