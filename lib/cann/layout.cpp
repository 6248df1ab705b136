#include "cann/layout.h"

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

// `folder` is <soc>/<category>, or else this gives nothing.
std::string_view category_of(std::string_view folder, std::string_view soc) {
  const bool is_category = parent_of(folder) == soc &&
                           is_one_of(name_of(folder), {"ops_math", "ops_nn", "ops_cv",
                                                       "ops_transformer", "ops_oam", "ops_legacy"});
  return is_category ? name_of(folder) : std::string_view();
}

Location locate_list(std::string_view below, Role role) {
  Location location = in_soc_folder(below, role);
  location.category = category_of(parent_of(below), location.soc);
  if (!location.category.empty() && has_suffix(below, ".json")) location.role = role;
  return location;
}

Location locate_kernel(std::string_view below) {
  Location location = in_soc_folder(below, Role::other);
  const std::string_view folder = parent_of(below);
  if (location.soc.empty()) return location;
  if (parent_of(folder) != location.soc) {
    location.category = category_of(parent_of(folder), location.soc);
    if (location.category.empty()) return location;
  }
  location.op_folder = name_of(folder);
  if (has_suffix(below, ".o")) location.role = Role::kernel_object;
  if (has_suffix(below, ".json")) location.role = Role::kernel_json;
  return location;
}

}  // namespace

Location locate(std::string_view path) {
  const std::string_view name = name_of(path);
  // What macOS leaves beside a file has that file's suffix, but not its role.
  if (name.starts_with("._")) return {};
  if (is_within(path, kConfigFolder)) {
    const bool is_summary = name == kSummaryName || name == kRelocatableSummaryName;
    return locate_list(path_below(path, kConfigFolder),
                       is_summary ? Role::summary : Role::op_config);
  }
  if (is_within(path, kKernelFolder)) return locate_kernel(path_below(path, kKernelFolder));
  if (is_within(path, kOpsInfoFolder)) {
    return in_soc_folder(path_below(path, kOpsInfoFolder), Role::ops_info);
  }
  if (is_within(path, kTbeFolder) &&
      first_component(path_below(path, kTbeFolder)).ends_with("_impl")) {
    return {Role::kernel_source};
  }
  if (is_within(path, "op_api/include") && has_suffix(name, ".h")) {
    return {Role::api_header};
  }
  if (path == kAicpuConfig) return {Role::aicpu_config};
  if (!has_suffix(name, ".so")) return {};
  if (path == kDeviceTilingLibrary || is_within(path, kAicpuFolder)) return {Role::device_library};
  if (is_within(path, "framework")) return {Role::plugin};
  const bool is_host =
      is_within(path, "op_api") || is_within(path, "op_proto") || is_within(path, kTilingFolder);
  return {is_host ? Role::host_library : Role::other};
}

std::string listed_kernel_path(const Location& list, std::string_view named) {
  if (list.category.empty()) return join_path(kKernelFolder, named);
  const std::string_view soc = first_component(named);
  return format("{}/{}/{}/{}", kKernelFolder, soc, list.category, path_below(named, soc));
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
