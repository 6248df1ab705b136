#include "check/checker.h"

#include "base/error.h"
#include "base/json_scan.h"
#include "base/path.h"
#include "cann/contents.h"
#include "cann/layout.h"
#include "check/checks.h"
#include "elfembed/elf_file.h"

namespace opkg {

const Rule kUnreadableFile{"unreadable-file", Severity::fatal, "the package would lack this file",
                           "repair or remove it, or leave it out with --exclude"};
const Rule kJsonInvalid{"json-invalid", Severity::fatal,
                        "the runtime cannot read it, and drops what it describes",
                        "build it again, or repair it"};

namespace {

Role role_of(const Package& package, const Entry& entry) {
  if (!package.traits.is_loose) return locate(entry.path).role;
  return suffix_of(entry.path) == ".json" ? Role::kernel_json : Role::kernel_object;
}

}  // namespace

PackageChecker::PackageChecker(const Package& package, CheckOptions options, Report& report)
    : package_(package),
      options_(std::move(options)),
      report_(report),
      facts_(package.entries.size()) {}

void PackageChecker::read_files(Pass pass, const std::function<void(const Visit&)>& write) {
  pass.on_unreadable = [this](const Entry& entry, const std::string& cause) {
    report_.add(kUnreadableFile, entry.place(), cause);
  };
  for_each_file(package_.entries, pass, [&](const Visit& file) {
    if (options_.is_enabled) check(file);
    if (write) write(file);
  });
}

FileFacts PackageChecker::examine(const Entry& entry, Bytes bytes) const {
  const auto binary_facts = [&](bool hashed) {
    const auto header = elf_header(bytes);
    return BinaryFacts{.sha256 = hashed ? sha256_hex(bytes) : "",
                       .machine = header ? header->machine : uint16_t{0}};
  };
  switch (role_of(package_, entry)) {
    case Role::kernel_json:
      return read_kernel_json(bytes);
    case Role::op_config:
      return read_op_config(bytes);
    case Role::summary:
      return read_summary(bytes);
    case Role::ops_info:
      return read_ops_info(bytes);
    case Role::kernel_object:
      if (suffix_of(entry.path) != ".ptx") check_kernel_elf(*this, entry, bytes);
      return binary_facts(options_.sha256);
    case Role::host_library:
    case Role::plugin:
      // Such a link's target is checked under its own name.
      if (entry.link_target.ends_with(".so")) return {};
      check_host_library(*this, entry, bytes);
      return binary_facts(false);
    default:
      if (is_litter(entry.path)) return {};
      if (entry.path == kDeviceTilingLibrary) check_host_library(*this, entry, bytes);
      if (suffix_of(entry.path) == ".json") scan_json(bytes, [](const JsonEvent&) {});
      // Also those that lie deeper than usual, which a config may still point at.
      if (must_be_writable(entry.path)) check_kernel_elf(*this, entry, bytes);
      return {};
  }
}

void PackageChecker::check(const Visit& file) {
  check_link_as_text(*this, file.entry, file.bytes);
  try {
    facts_[file.index] = examine(file.entry, file.bytes);
  } catch (const FormatError& error) {
    report_.add(kJsonInvalid, file.entry.place(), error.what());
  }
}

void PackageChecker::finish() const {
  if (!options_.is_enabled) return;
  for (const Finding& finding : package_.findings) report_.add(finding);
  check_install_scripts(*this);
  check_kernel_pairs(*this);
  if (!package_.traits.is_loose) {
    check_kernel_lists(*this);
    check_kernel_keys(*this);
    check_table_copies(*this);
    check_host_cpus(*this);
  }
  check_coverage(*this);
}

void check_package(const Package& package, CheckOptions options, Report& report) {
  PackageChecker checker(package, std::move(options), report);
  checker.read_files({.step = "checking"});
  checker.finish();
}

}  // namespace opkg
