#include "base/path.h"
#include "cann/inventory.h"
#include "cann/layout.h"
#include "cann/names.h"
#include "check/checks.h"

namespace opkg {

const Rule kHostLibraryMissing{"host-library-missing", Severity::warning,
                               "the installed ops cannot be called",
                               "build the host libraries, and package them too"};
const Rule kOpFolderEmpty{"op-folder-empty", Severity::warning, "the op has no kernel on this SoC",
                          "look in the build log for why its kernels failed"};

namespace {

const Rule kImplMissing{"impl-missing", Severity::error,
                        "the graph engine ignores the whole vendor",
                        "name the folder after the vendor; `opkg bundle` and `opkg pack` do so"};
const Rule kOpsInfoMissing{"ops-info-missing", Severity::error,
                           "the graph engine does not know the op on this SoC",
                           "add the SoC to the op's definition, and build again"};
const Rule kApiWithoutKernel{
    "api-without-kernel", Severity::error, "every call of this API fails for lack of a kernel",
    "build the op's kernels, and look in the build log for why they failed"};
const Rule kRequiredMissing{"required-missing", Severity::error, "the op is not found on that SoC",
                            "build it, or correct --soc and --op"};
const Rule kConfigName{"config-name", Severity::warning,
                       "the runtime does not find the op's kernels",
                       "rename the config and the op's folder"};
const Rule kOpWithoutKernel{
    "op-without-kernel", Severity::warning,
    "aclnn calls fail on this SoC, and graphs must compile the op on the device",
    "build its kernels for this SoC"};
const Rule kOpMissingSoc{
    "op-missing-soc", Severity::warning, "the op is not found on this SoC",
    "add the SoC to the op's definition, or accept this with `opkg verify --allow`"};

class Coverage {
 public:
  explicit Coverage(const PackageChecker& checker)
      : checker_(checker),
        package_(checker.package()),
        report_(checker.report()),
        inventory_(package_) {
    for (const Entry& entry : entries_in(package_.entries, kOpsInfoFolder)) {
      const Location location = locate(entry.path);
      if (location.role != Role::ops_info) continue;
      const auto* const info = checker.facts_of<OpsInfo>(entry);
      if (info != nullptr) inventory_.declare(entry, *info);
      (info != nullptr ? declared_socs_ : unknown_socs_).insert(location.soc);
    }
  }

  void check_empty_folders() const {
    for (const Entry& folder : package_.empty_folders) {
      if (locate(folder.path + "/any.o").role != Role::kernel_object) continue;
      report_.add(kOpFolderEmpty, folder.place(), "this op folder is empty");
    }
  }

  void check_declared_ops_have_kernels() const {
    for (const auto& [type, op] : inventory_.ops()) {
      for (const auto& [soc, cell] : op.socs) {
        if (cell.kernels > 0) continue;
        report_.add(kOpWithoutKernel, {cell.ops_info->origin, op_path(type, op, soc)},
                    format("{} is declared for {}, but has no kernel for it", type, soc));
      }
    }
    // AICPU ops have no kernels of this kind.
    if (inventory_.ops().empty() && entries_in(package_.entries, "op_impl/cpu").empty()) {
      report_.add(kOpWithoutKernel, {package_.source}, "the package has no kernels");
    }
  }

  void check_ops_serve_every_soc() const {
    for (const auto& [type, op] : inventory_.ops()) {
      for (const std::string& soc : inventory_.socs()) {
        if (op.socs.contains(soc) || !op.has_kernels()) continue;
        report_.add(kOpMissingSoc, {package_.source, op_path(type, op, soc)},
                    format("{} has no kernel for {}, which the package serves", type, soc));
      }
    }
  }

  void check_ops_are_declared() const {
    for (const auto& [type, op] : inventory_.ops()) {
      for (const auto& [soc, cell] : op.socs) {
        if (cell.ops_info != nullptr || unknown_socs_.contains(soc)) continue;
        report_.add(
            kOpsInfoMissing, {package_.source, join_path(kOpsInfoFolder, soc)},
            declared_socs_.contains(soc)
                ? format("{} has kernels for {}, whose ops-info does not list it", type, soc)
                : format("{} has kernels, but no ops-info", soc));
      }
    }
    if (has_tbe_folder() && inventory_.ops().empty() && declared_socs_.empty() &&
        unknown_socs_.empty()) {
      report_.add(kOpsInfoMissing, {package_.source, kOpsInfoFolder},
                  "the package has no ops-info");
    }
  }

  void check_impl_folder() const {
    if (package_.vendor == kBuiltInVendor) return;  // its sources lie in impl/
    const std::string folder = impl_folder(package_.vendor);
    const auto is_there = [&](const Entry& empty) { return is_within(empty.path, folder); };
    if (!has_tbe_folder() || !entries_in(package_.entries, folder).empty() ||
        std::ranges::any_of(package_.empty_folders, is_there)) {
      return;
    }
    // Packaging a build tree adds the folder, though not the sources that it lacks.
    const Rule rule =
        package_.traits.is_unfinished ? kImplMissing.at(Severity::warning) : kImplMissing;
    report_.add(rule, {package_.source, folder}, format("there is no {}", folder));
  }

  void check_apis_have_kernels() const {
    for (const Entry& header : entries_in(package_.entries, "op_api")) {
      if (locate(header.path).role != Role::api_header) continue;
      const std::string_view name = stem_of(header.path).substr(std::string_view("aclnn_").size());
      const auto* const op = inventory_.find(name);
      if (op != nullptr && op->second.has_kernels()) continue;
      report_.add(
          kApiWithoutKernel, header.place(),
          format("{} has an API, but no kernel for any SoC", op != nullptr ? op->first : name));
    }
  }

  void check_apis_have_a_library() const {
    const auto has_role = [&](Role role) {
      return std::ranges::any_of(entries_in(package_.entries, "op_api"), [&](const Entry& entry) {
        return locate(entry.path).role == role;
      });
    };
    // A STATIC build has its API in an archive.
    const bool has_archive =
        std::ranges::any_of(entries_in(package_.entries, "op_api/lib"),
                            [](const Entry& entry) { return suffix_of(entry.path) == ".a"; });
    if (!has_role(Role::api_header) || has_role(Role::host_library) || has_archive) return;
    report_.add(kHostLibraryMissing, {package_.source, "op_api/lib"},
                "it has API headers, but no library in op_api/lib");
  }

  void check_config_names() const {
    // A spare copy under another name does no harm beside one that is found.
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const Entry*>> configs;
    for (const Entry& entry : entries_in(package_.entries, kConfigFolder)) {
      const Location location = locate(entry.path);
      const auto* const list = checker_.facts_of<KernelList>(entry);
      if (location.role != Role::op_config || list == nullptr || list->items.empty()) continue;
      configs[{location.soc, op_type_of(stem_of(list->items.front().json))}].push_back(&entry);
    }
    for (const auto& [soc_and_type, entries] : configs) {
      const std::string_view type = soc_and_type.second;
      const auto op = inventory_.ops().find(type);
      if (op == inventory_.ops().end()) continue;
      Strings stems = config_stems(type);
      stems.push_back(op->second.op_file);
      if (std::ranges::any_of(
              entries, [&](const Entry* entry) { return has(stems, stem_of(entry->path)); })) {
        continue;
      }
      report_.add(kConfigName, entries.front()->place(),
                  format("the runtime does not look for {} under this name: expected {}.json", type,
                         stems.front()));
    }
  }

  void check_required() const {
    const CheckOptions& options = checker_.options();
    const auto missing = [&](std::string_view subject, std::string message) {
      report_.add(kRequiredMissing, {package_.source, subject}, std::move(message));
    };
    Strings present_socs;
    for (const std::string& soc : options.required_socs) {
      if (std::ranges::any_of(inventory_.ops(),
                              [&](const auto& op) { return op.second.has_kernels_on(soc); })) {
        present_socs.push_back(soc);
      } else {
        missing(soc, format("there is no kernel for the required SoC {}", soc));
      }
    }
    for (const std::string& name : options.required_ops) {
      const auto* const op = inventory_.find(name);
      if (op == nullptr || !op->second.has_kernels()) {
        missing(name, format("there is no kernel for the required op {}", name));
        continue;
      }
      for (const std::string& soc : present_socs) {
        if (op->second.has_kernels_on(soc)) continue;
        missing(name, format("the required op {} has no kernel for {}", op->first, soc));
      }
    }
  }

 private:
  bool has_tbe_folder() const { return !entries_in(package_.entries, kTbeFolder).empty(); }

  // Where the op's kernels would lie, so that --allow can name an op or a SoC.
  static std::string op_path(std::string_view type, const Op& op, std::string_view soc) {
    return format("{}/{}/{}", kKernelFolder, soc,
                  op.op_file.empty() ? config_stems(type).front() : op.op_file);
  }

  const PackageChecker& checker_;
  const Package& package_;
  Report& report_;
  Inventory inventory_;
  std::set<std::string_view> declared_socs_;
  std::set<std::string_view> unknown_socs_;  // their ops-info is damaged
};

}  // namespace

void check_coverage(const PackageChecker& checker) {
  const Coverage coverage(checker);
  coverage.check_required();
  if (checker.package().traits.is_loose) return;
  coverage.check_empty_folders();
  coverage.check_declared_ops_have_kernels();
  if (checker.options().per_op_tables) return;
  coverage.check_ops_serve_every_soc();
  coverage.check_ops_are_declared();
  coverage.check_impl_folder();
  coverage.check_apis_have_kernels();
  coverage.check_apis_have_a_library();
  coverage.check_config_names();
}

}  // namespace opkg
