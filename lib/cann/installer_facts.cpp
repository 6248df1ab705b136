#include "cann/installer_facts.h"

#include "base/error.h"
#include "base/path.h"
#include "cann/host_needs.h"
#include "cann/operators.h"
#include "package/pass.h"

namespace opkg {
namespace {

// An error of the disk ends the job. If a library were skipped instead, the installer would not
// know what it needs.
void learn_libraries(PackageFacts& facts) {
  const Entries& entries = facts.package().entries;
  const auto is_library = [&](size_t index) {
    const Role role = facts.role_of(entries[index]);
    return entries[index].problem.empty() && (role == Role::host_library || role == Role::plugin);
  };
  for_each_file(entries, {.wanted = is_library},
                [&](const Visit& file) { facts.learn(file.entry, file.bytes); });
}

// A package may have one library for each of several CPUs, and then needs only one of them.
std::string cpu_needed(const PackageFacts& facts) {
  std::map<std::string_view, std::set<Platform>> cpus_by_name;
  for (const HostLibrary& host : host_libraries(facts)) {
    const std::string_view name = name_of(host.place.path);
    const auto cpu = platform_of_machine(host.library.machine);
    if (cpu && locate(host.place.path).role == Role::host_library && name != kTilingLink) {
      cpus_by_name[name].insert(*cpu);
    }
  }
  std::set<std::string_view> needed;
  for (const auto& [name, cpus] : cpus_by_name) {
    if (cpus.size() == 1) needed.insert(platform_name(*cpus.begin()));
  }
  return join(needed, " and ");
}

// If the package was read from a linked library, that library is not among its files and is not
// installed.
Floor glibc_needed(const PackageFacts& facts) {
  Floor floor;
  for (const HostLibrary& host : host_libraries(facts)) {
    std::string version = glibc_needed_by(host.library);
    if (host.place.path.empty() || !is_older_version(floor.version, version)) continue;
    floor = {std::move(version), std::string(host.place.path)};
  }
  return floor;
}

Strings op_types_in(const std::shared_ptr<PackageFacts>& facts) {
  Strings types = facts->declared_types();
  if (types.empty()) {
    const Operators of_kernels(facts);
    for (const auto& [type, op] : of_kernels.ops()) types.push_back(type);
  }
  for (std::string& type : types) std::ranges::replace_if(type, std::not_fn(is_word_char), '_');
  sort_unique(types);
  return types;
}

}  // namespace

Strings op_types_to_install(const Package& package) {
  return op_types_in(std::make_shared<PackageFacts>(package));
}

InstallerFacts installer_facts(const std::shared_ptr<PackageFacts>& known) {
  Strings ops = op_types_in(known);
  learn_libraries(*known);
  const PackageFacts& facts = *known;
  const Package& package = facts.package();
  const Floor glibc = glibc_needed(facts);
  const auto has_role = [&](Role role) {
    return std::ranges::any_of(package.entries,
                               [&](const Entry& entry) { return facts.role_of(entry) == role; });
  };
  return {.vendor = package.vendor,
          .ops = std::move(ops),
          .cpu = cpu_needed(facts),
          .glibc = glibc.version,
          .glibc_file = glibc.file,
          .has_kernels = has_role(Role::kernel_object),
          .has_libraries = has_role(Role::host_library) || has_role(Role::plugin)};
}

std::vector<InstallerFacts> installer_facts(const std::vector<Package>& packages) {
  std::vector<InstallerFacts> facts;
  facts.reserve(packages.size());
  for (const Package& package : packages) {
    facts.push_back(installer_facts(std::make_shared<PackageFacts>(package)));
  }
  return facts;
}

}  // namespace opkg
