#include <array>

#include "base/error.h"
#include "base/path.h"
#include "cann/inventory.h"
#include "cann/kernel_entry.h"
#include "cann/layout.h"
#include "check/checks.h"
#include "check/rules.h"
#include "elfembed/elf_file.h"
#include "elfembed/shared_object.h"

namespace opkg {
namespace {

// The e_flags seen in real kernels. Any other SoC or value is no evidence either way.
struct SocFlags {
  std::string_view soc;
  uint32_t flags;
};
constexpr std::array<SocFlags, 7> kSocFlags = {{{"ascend910", 0x860000},
                                                {"ascend310p", 0x8a0000},
                                                {"ascend310b", 0x950000},
                                                {"ascend910b", 0x930000},
                                                {"ascend910b", 0x940000},
                                                {"ascend910_93", 0x930000},
                                                {"ascend910_93", 0x940000}}};

void check_soc(const Entry& entry, uint32_t flags, Report& report) {
  const std::string soc = lower(locate(entry.path).soc);
  std::vector<std::string_view> built_for;
  bool is_known_soc = false;
  for (const SocFlags& known : kSocFlags) {
    if (known.flags == flags) built_for.push_back(known.soc);
    is_known_soc = is_known_soc || known.soc == soc;
  }
  if (!is_known_soc || built_for.empty() || has(built_for, soc)) return;
  report.add(
      rules::kKernelWrongSoc, entry.place(),
      format("it is built for {}, but lies in the folder of {}", join(built_for, " or "), soc));
}

void report_not_elf(const Rule& rule, const Entry& entry, Bytes bytes, Report& report) {
  const std::string impostor = impostor_description(bytes);
  report.add(rule, entry.place(),
             impostor.empty() ? "not an ELF file" : format("not an ELF file ({})", impostor),
             contains(impostor, "LFS") ? "run `git lfs pull`, or build it again" : "");
}

std::string machine_name(uint16_t machine) {
  const auto platform = platform_of_machine(machine);
  return platform ? std::string(platform_name(*platform)) : format("machine {:#x}", machine);
}

}  // namespace

void check_kernel_elf(const PackageChecker& checker, const Entry& entry, Bytes bytes) {
  Report& report = checker.report();
  const auto header = elf_header(bytes);
  if (!has_elf_magic(bytes)) {
    report_not_elf(rules::kKernelNotElf, entry, bytes, report);
  } else if (header && !header->is_little_endian_64) {
    report.add(rules::kKernelNotElf, entry.place(), "not a little-endian 64-bit ELF file");
  } else if (std::string damage = elf_damage(bytes); !header || !damage.empty()) {
    report.add(rules::kKernelTruncated, entry.place(), std::move(damage));
  } else if (header->machine == kAscendMachine) {
    check_soc(entry, header->flags, report);
  } else if (checker.package().kind != SourceKind::loose_kernels) {
    report.add(rules::kKernelWrongMachine, entry.place(),
               format("it is built for {}, not for an Ascend core", machine_name(header->machine)));
  }
}

void check_host_library(const PackageChecker& checker, const Entry& entry, Bytes bytes) {
  if (!has_elf_magic(bytes)) {
    report_not_elf(rules::kHostLibraryBroken, entry, bytes, checker.report());
    return;
  }
  try {
    const std::string_view runpath = SharedObject(bytes).foreign_runpath();
    // A build tree's libraries rightly have one until they are installed, and CANN too embeds the
    // plugin as it was built.
    const SourceKind kind = checker.package().kind;
    if (runpath.empty() || kind == SourceKind::build_tree || is_embedded(kind)) return;
    checker.report().add(rules::kHostRunpath, entry.place(),
                         format("it has the RUNPATH \"{}\"", runpath));
  } catch (const FormatError& error) {
    checker.report().add(rules::kHostLibraryBroken, entry.place(), error.what());
  }
}

void check_host_cpus(const PackageChecker& checker) {
  const Package& package = checker.package();
  std::optional<Platform> expected = checker.options().platform;
  if (!expected) expected = declared_platform(package);
  for (const Role role : {Role::host_library, Role::plugin}) {
    for (const Entry& entry : package.entries) {
      const auto* const facts = checker.facts_of<BinaryFacts>(entry);
      if (facts == nullptr || facts->machine == 0 || locate(entry.path).role != role) continue;
      if (!expected) expected = platform_of_machine(facts->machine);
      if (expected && facts->machine == static_cast<uint16_t>(*expected)) continue;
      checker.report().add(
          role == Role::plugin ? rules::kPluginCpu : rules::kHostCpu, entry.place(),
          format("it is built for {}, but the package is for {}", machine_name(facts->machine),
                 expected ? platform_name(*expected) : "x86_64 or aarch64"));
    }
  }
}

}  // namespace opkg
