#include <map>
#include <utility>

#include "base/path.h"
#include "cann/layout.h"
#include "cann/names.h"
#include "check/checks.h"

namespace opkg {

const Rule kCoreTypeInvalid{
    "core-type-invalid", Severity::fatal, "the runtime cannot tell which core runs this kernel",
    "build the kernel again, or set coreType to AiCore, VectorCore, MIX, MIX_AICORE, "
    "MIX_VECTOR_CORE or MIX_AIV"};

namespace {

const Rule kKernelMissing{"kernel-missing", Severity::fatal,
                          "the op fails when this kernel is chosen",
                          "build the kernel again, or remove its JSON and index again"};
const Rule kDuplicateKey{"duplicate-key", Severity::error,
                         "only one of the two kernels is ever chosen",
                         "remove the stale kernel, and run `opkg index` again"};
const Rule kStaleRegistry{
    "stale-registry", Severity::error,
    "graphs run the old kernel while aclnn calls run the new one",
    "run `opkg pack` again and link again; see docs/migration.md for a lasting cure"};
const Rule kSha256Mismatch{"sha256-mismatch", Severity::warning,
                           "the kernel changed after its JSON was written, so the two may disagree",
                           "build both again, or refresh the JSON with `opkg meta`"};
const Rule kKernelIncomplete{"kernel-incomplete", Severity::warning,
                             "the runtime cannot load it from the per-op table",
                             "run `opkg index` first, with kernels from CANN 8 or later"};
const Rule kSidecarMissing{"sidecar-missing", Severity::error,
                           "the runtime cannot launch a kernel without its JSON",
                           "write one with `opkg meta`, or remove the file"};

// The files that a kernel's JSON describes, each with the hash that it records.
std::vector<std::pair<std::string, std::string_view>> described_files(const Entry& json,
                                                                      const KernelJson& kernel,
                                                                      const Entries& entries) {
  if (kernel.is_kernel()) {
    return {{join_path(parent_of(json.path), kernel.object_name()), kernel.sha256}};
  }
  const std::string ptx = with_suffix(json.path, ".ptx");
  if (kernel.is_for_cuda || find_entry(entries, ptx) != nullptr) return {{ptx, kernel.sha256}};
  if (!kernel.is_for_cpu) return {{with_suffix(json.path, ".o"), kernel.sha256}};
  std::vector<std::pair<std::string, std::string_view>> files;
  if (!kernel.object_sha256.empty()) {
    files.emplace_back(with_suffix(json.path, ".o"), kernel.object_sha256);
  }
  if (!kernel.sha256.empty()) files.emplace_back(with_suffix(json.path, ".so"), kernel.sha256);
  return files;
}

void check_recorded_hash(const PackageChecker& checker, const Entry& object,
                         std::string_view recorded) {
  const auto* const facts = checker.facts_of<BinaryFacts>(object);
  if (facts == nullptr || facts->sha256.empty() || recorded.empty()) return;
  if (lower(recorded) == facts->sha256) return;
  checker.report().add(kSha256Mismatch, object.place(),
                       format("its sha256 is {}, but its JSON says {}", facts->sha256, recorded));
}

void check_fit_for_table(const Entry& json, const KernelJson& kernel, Report& report) {
  if (!kernel.has_support_info || is_relocatable(json.path)) return;
  if (!core_type_number(kernel.core_type, locate(json.path).soc)) {
    report.add(kCoreTypeInvalid, json.place(), core_type_problem(kernel.core_type));
  }
  if (!kernel.has_file_path || !kernel.has_simplified_key) {
    report.add(kKernelIncomplete, json.place(),
               kernel.has_file_path ? "it has no simplifiedKey" : "it has no filePath");
  }
}

// The facts of a JSON that indexing would take for a kernel's, or null.
const KernelJson* indexable_kernel(const PackageChecker& checker, const Entry& entry) {
  const auto* const kernel = checker.facts_of<KernelJson>(entry);
  return kernel != nullptr && kernel->is_kernel() && kernel->has_support_info ? kernel : nullptr;
}

}  // namespace

void check_kernel_pairs(const PackageChecker& checker) {
  const Entries& entries = checker.package().entries;
  const bool is_loose = checker.package().traits.is_loose;
  std::vector<bool> is_described(entries.size());
  for (const Entry& json : entries) {
    const auto* const kernel = checker.facts_of<KernelJson>(json);
    if (kernel == nullptr || !(is_loose ? kernel->is_sidecar() : kernel->is_kernel())) continue;
    if (checker.options().per_op_tables) check_fit_for_table(json, *kernel, checker.report());
    for (const auto& [path, recorded_hash] : described_files(json, *kernel, entries)) {
      const Entry* const object = find_entry(entries, path);
      if (object == nullptr) {
        checker.report().add(kKernelMissing, json.place(),
                             format("its kernel {} is missing", name_of(path)));
        continue;
      }
      is_described[object - entries.data()] = true;
      check_recorded_hash(checker, *object, recorded_hash);
    }
  }

  for (const Entry& object : entries) {
    if (is_described[&object - entries.data()] ||
        checker.facts_of<BinaryFacts>(object) == nullptr ||
        (!is_loose && locate(object.path).role != Role::kernel_object)) {
      continue;
    }
    const Entry* const json = find_entry(entries, with_suffix(object.path, ".json"));
    if (json != nullptr && checker.facts_of<KernelJson>(*json) == nullptr) continue;
    checker.report().add(is_loose ? kSidecarMissing.at(Severity::warning) : kSidecarMissing,
                         object.place(), "no JSON describes this kernel");
  }
}

void check_kernel_keys(const PackageChecker& checker) {
  // Keys are unique only within one op and SoC, which is one folder.
  std::string_view folder;
  std::map<std::tuple<std::string_view, bool, std::string_view>, const Entry*> owners;
  for (const Entry& json : checker.package().entries) {
    const KernelJson* const kernel = indexable_kernel(checker, json);
    if (kernel == nullptr) continue;
    if (parent_of(json.path) != folder) owners.clear();
    folder = parent_of(json.path);

    bool is_reported = false;
    const auto claim = [&](std::string_view kind, std::string_view key) {
      if (key.empty()) return;
      const Entry* const owner =
          owners
              .try_emplace({op_type_of(kernel->bin_file_name), is_relocatable(json.path), key},
                           &json)
              .first->second;
      if (owner == &json || std::exchange(is_reported, true)) return;
      checker.report().add(
          kDuplicateKey, json.place(),
          format("it has the {} \"{}\", as {} does", kind, key, name_of(owner->path)));
    };
    for (const std::string& key : kernel->simplified_keys) claim("simplifiedKey", key);
    claim("staticKey", kernel->static_key);
  }
}

void check_table_copies(const PackageChecker& checker) {
  const Package& package = checker.package();
  for (const Entry& copy : package.table_files) {
    const Entry* const registered = find_entry(package.entries, copy.path);
    if (registered == nullptr) {
      checker.report().add(kStaleRegistry, copy.place(),
                           "the per-op table has this file, but the stale registry does not");
    } else if ((registered->offset != copy.offset || registered->size != copy.size) &&
               registered->expected_digest != digest_of(EntryReader().read(copy))) {
      checker.report().add(kStaleRegistry, registered->place(),
                           "the registry is stale: the per-op table has other bytes for this file");
    }
  }
}

}  // namespace opkg
