#include "cann/installer_facts.h"

#include "base/error.h"
#include "base/path.h"
#include "cann/declarations.h"
#include "cann/layout.h"
#include "cann/metadata.h"
#include "cann/names.h"
#include "elfembed/elf_file.h"

namespace opkg {
namespace {

// A package may have one library for each of several CPUs, and then needs only one of them.
std::string cpu_needed(const Package& package) {
  std::map<std::string_view, std::set<Platform>> cpus_by_name;
  for (const Entry& entry : package.entries) {
    if (!entry.problem.empty() || !entry.link_target.empty()) continue;
    if (locate(entry.path).role != Role::host_library || name_of(entry.path) == kTilingLink)
      continue;
    const auto header = elf_header(EntryReader().read(entry));
    if (const auto cpu = header ? platform_of_machine(header->machine) : std::nullopt) {
      cpus_by_name[name_of(entry.path)].insert(*cpu);
    }
  }
  std::set<std::string_view> needed;
  for (const auto& [name, cpus] : cpus_by_name) {
    if (cpus.size() == 1) needed.insert(platform_name(*cpus.begin()));
  }
  return join(needed, " and ");
}

}  // namespace

Strings op_types_to_install(const Package& package) {
  Strings declared;
  Strings of_kernels;
  for (const Entry& entry : package.entries) {
    const Role role = locate(entry.path).role;
    if (role == Role::kernel_object) of_kernels.emplace_back(op_type_of(stem_of(entry.path)));
    const bool declares =
        role == Role::ops_info || entry.path == "op_impl/cpu/config/cust_aicpu_kernel.json";
    if (!declares || !entry.problem.empty()) continue;
    try {
      const OpsInfo info = read_ops_info(read_entry(entry));
      for (const Declaration& op : info.ops) declared.push_back(op.type);
    } catch (const FormatError&) {
      continue;  // The checks report it.
    }
  }
  Strings types = declared.empty() ? std::move(of_kernels) : std::move(declared);
  for (std::string& type : types) std::ranges::replace_if(type, std::not_fn(is_word_char), '_');
  sort_unique(types);
  return types;
}

InstallerFacts installer_facts(const Package& package) {
  return {
      .vendor = package.vendor, .ops = op_types_to_install(package), .cpu = cpu_needed(package)};
}

}  // namespace opkg
