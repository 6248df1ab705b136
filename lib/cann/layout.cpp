#include "cann/layout.h"

#include <filesystem>

#include "base/path.h"

namespace opkg {
namespace {

// For "<soc>/<name>", at that depth only.
Location in_soc_folder(std::string_view below, Role role_of_json) {
  const std::string_view soc = first_component(below);
  if (soc.size() == below.size()) return {};
  const bool is_direct = parent_of(below) == soc && has_suffix(below, ".json");
  return {is_direct ? role_of_json : Role::other, soc};
}

// Gives the category if `folder` is <soc>/<category>, and otherwise nothing.
std::string_view category_of(std::string_view folder, std::string_view soc) {
  const bool is_category = parent_of(folder) == soc && has(kBuiltInCategories, name_of(folder));
  return is_category ? name_of(folder) : std::string_view();
}

Location locate_list(std::string_view below, Role role) {
  Location location = in_soc_folder(below, role);
  location.category = category_of(parent_of(below), location.soc);
  if (!location.category.empty() && has_suffix(below, ".json")) location.role = role;
  return location;
}

// `folder` is <soc>/<op>, or <soc>/<category>/<op>.
Location locate_kernel(std::string_view folder, std::string_view name) {
  Location location{.soc = first_component(folder)};
  std::string_view op_folder = path_below(folder, location.soc);
  if (const std::string_view category = first_component(op_folder);
      category.size() < op_folder.size()) {
    op_folder = path_below(op_folder, category);
    if (!has(kBuiltInCategories, category) || contains(op_folder, "/")) return location;
    location.category = category;
  }
  location.op_folder = op_folder;
  if (op_folder.empty()) return location;
  if (has_suffix(name, ".o")) location.role = Role::kernel_object;
  if (has_suffix(name, ".json")) location.role = Role::kernel_json;
  return location;
}

}  // namespace

Location locate(std::string_view path) {
  const std::string_view name = name_of(path);
  if (is_within(path, kOpsInfoFolder)) {
    return in_soc_folder(path_below(path, kOpsInfoFolder), Role::ops_info);
  }
  // What macOS leaves beside a file has that file's suffix. Only among the ops-info, where the
  // runtime reads every name, does it have its role too.
  if (name.starts_with("._")) return {};
  if (is_within(path, kConfigFolder)) {
    const bool is_summary = name == kSummaryName || name == kRelocatableSummaryName;
    return locate_list(path_below(path, kConfigFolder),
                       is_summary ? Role::summary : Role::op_config);
  }
  if (is_within(path, kKernelFolder)) {
    const std::string_view below = path_below(path, kKernelFolder);
    if (below.size() <= name.size()) return {};
    return locate_kernel(below.substr(0, below.size() - name.size() - 1), name);
  }
  if (is_within(path, kTbeFolder) &&
      first_component(path_below(path, kTbeFolder)).ends_with("_impl")) {
    return {Role::kernel_source};
  }
  if (is_within(path, "op_api/include") && has_suffix(name, ".h")) {
    return {Role::api_header};
  }
  if (path == kAicpuConfig) return {Role::aicpu_config};
  const size_t version = name.rfind(".so.");
  const bool has_version =
      version != std::string_view::npos &&
      name.find_first_not_of(".0123456789", version + 3) == std::string_view::npos;
  if (!has_suffix(name, ".so") && !has_version) return {};
  if (path == kDeviceTilingLibrary || is_within(path, kAicpuFolder)) return {Role::device_library};
  if (is_within(path, "framework")) return {Role::plugin};
  const bool is_host = is_within(path, "op_api") || is_within(path, "op_proto") ||
                       is_within(path, kTilingFolder) ||
                       is_within(path, "op_impl/ai_core/tbe/op_master");
  return {is_host ? Role::host_library : Role::other};
}

std::string_view kernel_folder_of(std::string_view path) {
  const Location location = locate(path);
  if (!location.op_folder.empty() || location.soc.empty()) return location.op_folder;
  return first_component(path_below(parent_of(path_below(path, kKernelFolder)), location.soc));
}

std::string tiling_library_path(Platform cpu) {
  return format("{}/lib/linux/{}/{}", kTilingFolder, platform_name(cpu), kTilingLibrary);
}

std::string listed_kernel_path(const Location& list, std::string_view named) {
  const std::string_view soc = first_component(named);
  std::string path = list.category.empty() ? join_path(kKernelFolder, named)
                                           : format("{}/{}/{}/{}", kKernelFolder, soc,
                                                    list.category, path_below(named, soc));
  // The runtime hands the path to the system, which follows "." and "..".
  if (!contains(path, "./") && !contains(path, "//")) return path;
  return std::filesystem::path(path).lexically_normal();
}

std::string impl_folder(std::string_view vendor) {
  return format("{}/{}_impl", kTbeFolder, vendor);
}

bool is_relocatable(std::string_view kernel_path) {
  return stem_of(kernel_path).ends_with("_relocatable");
}

bool must_be_writable(std::string_view path) {
  return is_within(path, kKernelFolder) && has_suffix(path, ".o");
}

std::set<std::string> socs_of(const Entries& entries) {
  std::set<std::string> socs;
  std::string_view previous;
  for (const Entry& entry : entries) {
    const std::string_view soc = locate(entry.path).soc;
    if (!soc.empty() && soc != previous) socs.emplace(previous = soc);
  }
  return socs;
}

}  // namespace opkg
