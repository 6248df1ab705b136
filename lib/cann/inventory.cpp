#include "cann/inventory.h"

#include "base/error.h"
#include "base/path.h"
#include "base/settings_file.h"
#include "cann/layout.h"
#include "cann/names.h"
#include "elfembed/elf_file.h"

namespace opkg {
namespace {

// A CPU kernel's object and library count as one.
bool is_loose_kernel(const Entry& entry, const Entries& entries) {
  const std::string suffix = suffix_of(entry.path);
  return is_one_of(suffix, {".o", ".ptx"}) ||
         (suffix == ".so" && find_entry(entries, with_suffix(entry.path, ".o")) == nullptr);
}

}  // namespace

bool Op::has_kernels() const {
  return std::ranges::any_of(socs, [](const auto& soc) { return soc.second.kernels > 0; });
}

bool Op::has_kernels_on(std::string_view soc) const {
  const auto found = socs.find(soc);
  return found != socs.end() && found->second.kernels > 0;
}

Inventory::Inventory(const Package& package) : socs_(socs_of(package.entries)) {
  for (const Entry& entry : package.entries) {
    Location location = locate(entry.path);
    if (package.traits.is_loose && is_loose_kernel(entry, package.entries)) {
      location = {.role = Role::kernel_object, .soc = "any"};
      socs_.emplace(location.soc);
    }
    if (location.role != Role::kernel_object) continue;
    const std::string type(op_type_of(stem_of(entry.path)));
    Op& op = ops_[type];
    OpOnSoc& cell = op.socs[std::string(location.soc)];
    ++cell.kernels;
    cell.bytes += entry.size;
    if (location.op_folder.empty() || op.other_names.contains(location.op_folder)) continue;
    op.other_names.emplace(location.op_folder);
    type_by_folder_.emplace(location.op_folder, type);
  }
}

Inventory Inventory::with_declared_ops(const Package& package) {
  Inventory inventory(package);
  for (const Entry& entry : entries_in(package.entries, kOpsInfoFolder)) {
    if (locate(entry.path).role != Role::ops_info || !entry.problem.empty()) continue;
    try {
      inventory.declare(entry, read_ops_info(read_entry(entry)));
    } catch (const FormatError&) {
      continue;  // `opkg verify` reports it.
    }
  }
  return inventory;
}

void Inventory::declare(const Entry& ops_info, const OpsInfo& info) {
  for (const OpsInfo::Op& declared : info.ops) {
    // Kernels that are not named after their op type still lie in its folder.
    const auto by_folder = type_by_folder_.find(declared.file);
    const bool goes_by_folder = !ops_.contains(declared.type) &&
                                by_folder != type_by_folder_.end() &&
                                !has(config_stems(by_folder->second), declared.file);
    Op& op = ops_[goes_by_folder ? by_folder->second : declared.type];
    op.socs[std::string(locate(ops_info.path).soc)].ops_info = &ops_info;
    op.other_names.insert(declared.type);
    if (declared.file.empty()) continue;
    op.op_file = declared.file;
    op.other_names.insert(declared.file);
  }
}

const Inventory::Ops::value_type* Inventory::find(std::string_view name) const {
  if (const auto exact = ops_.find(name); exact != ops_.end()) return &*exact;
  if (const auto type = type_by_folder_.find(name); type != type_by_folder_.end()) {
    return &*ops_.find(type->second);
  }
  const std::string loose = loose_op_name(name);
  const auto is_alike = [&](std::string_view other) { return loose_op_name(other) == loose; };
  const auto found = std::ranges::find_if(ops_, [&](const auto& op) {
    return is_alike(op.first) || std::ranges::any_of(op.second.other_names, is_alike);
  });
  return found == ops_.end() ? nullptr : &*found;
}

uint64_t Inventory::kernel_count() const {
  uint64_t count = 0;
  for (const auto& [type, op] : ops_) {
    for (const auto& [soc, cell] : op.socs) count += cell.kernels;
  }
  return count;
}

std::optional<Platform> declared_platform(const Package& package) {
  if (package.platform) return package.platform;
  for (const std::string_view folder : {kTilingFolder, std::string_view("op_proto")}) {
    for (const Entry& entry : entries_in(package.entries, folder)) {
      if (const auto platform = platform_named(name_of(parent_of(entry.path)))) return platform;
    }
  }
  return std::nullopt;
}

std::optional<Platform> host_platform(const Package& package) {
  if (const auto declared = declared_platform(package)) return declared;
  for (const Entry& entry : package.entries) {
    if (!entry.problem.empty() || locate(entry.path).role != Role::host_library) continue;
    if (const auto header = elf_header(EntryReader().read(entry))) {
      return platform_of_machine(header->machine);
    }
  }
  return std::nullopt;
}

std::string compiler_version(const Package& package) {
  const Entry* const file = find_entry(package.entries, kVersionFile);
  if (file == nullptr || !file->problem.empty()) return {};
  return join(SettingsFile(read_entry(*file)).list("custom_opp_compiler_version"), ",");
}

}  // namespace opkg
