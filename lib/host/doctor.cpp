#include "host/doctor.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/host_needs.h"
#include "cann/layout.h"
#include "check/checker.h"
#include "host/toolkit_fit.h"
#include "package/scan.h"
#include "source/source.h"
#include "source/vendor_tree.h"

namespace opkg {
namespace {

const Rule kToolkitMissing{"toolkit-missing", Severity::error, "no op can run",
                           "source the set_env.sh of an installed toolkit"};
const Rule kOpNotFound{"op-not-found", Severity::error, "models that use the op fail",
                       "install its package, and source its bin/set_env.bash if it has one"};
const Rule kOppPathUnset{"opp-path-unset", Severity::warning,
                         "a program started from this shell may not find the vendors under it",
                         "source the toolkit's set_env.sh"};
const Rule kOpShadowed{
    "op-shadowed", Severity::warning,
    "the first vendor's API, and its kernels for each SoC that it has, hide the later one's",
    "put the vendor that you want first, or unite them with `opkg bundle`"};
const Rule kLibraryPathMissing{"library-path-missing", Severity::warning,
                               "programs linked with libcust_opapi.so do not start",
                               "add it to LD_LIBRARY_PATH"};

constexpr std::string_view kBuiltIn = "built-in";

bool covers(const InstalledVendor::Op& op, const std::string& soc) {
  return soc.empty() || (op.socs.empty() && op.source_socs.empty()) || has(op.socs, soc) ||
         has(op.source_socs, soc);
}

class Doctor {
 public:
  Doctor(const DoctorOptions& options, Report& report) : options_(options), report_(report) {}

  Diagnosis run() && {
    find_the_toolkit();
    for (const std::string& library : options_.libraries) add_library(library);
    std::string opp = without_final_slash(environment("ASCEND_OPP_PATH"));
    if (opp.empty() && result_.toolkit && is_folder(join_path(result_.toolkit->home, "opp"))) {
      opp = join_path(result_.toolkit->home, "opp");
      report_.add(kOppPathUnset, {opp},
                  "ASCEND_OPP_PATH is not set; this report assumes that it names this folder");
    }
    for (const SearchPlace& place : vendor_search_order(opp, report_)) add_folder(place);
    if (!options_.op.empty() && !opp.empty()) add_built_in(join_path(opp, kBuiltIn));
    result_.soc = soc_of_chip(options_.soc);
    report_shadowed_ops();
    if (!options_.op.empty()) judge_providers();
    return std::move(result_);
  }

 private:
  void find_the_toolkit() {
    try {
      result_.toolkit = find_toolkit(options_.toolkit).chosen;
    } catch (const Error& error) {
      report_.add(kToolkitMissing, {error.path()}, error.cause(), error.fix());
    }
  }

  InstalledVendor& add(const Package& package, SearchPlace place) {
    InstalledVendor& vendor = result_.vendors.emplace_back(
        InstalledVendor{.name = package.vendor,
                        .place = std::move(place),
                        .compiler_version = compiler_version(package)});
    const Operators operators = Operators::with_host_code(package);
    for (const auto& [type, op] : operators.ops()) {
      InstalledVendor::Op& known = vendor.ops[type];
      for (const auto& [soc, cell] : op.socs) {
        (cell.kernels > 0 ? known.socs : known.source_socs).push_back(soc);
      }
    }
    const Operator* const asked =
        options_.op.empty() ? nullptr : operators.find_by_op_or_api(options_.op);
    if (asked != nullptr) vendor.asked_op = asked->type;
    return vendor;
  }

  void report_errors_of(const Package& package) {
    Report checks(Report::Purpose::gate);
    check_package(package, {}, checks);
    for (const Finding& finding : checks.findings()) {
      if (checks.is_error(finding)) report_.add(finding);
    }
  }

  // Leaves out what this user may not read, and returns true if there was any.
  bool drop_forbidden(Package& package) {
    return std::erase_if(package.entries, [&](const Entry& entry) {
             if (!is_forbidden(entry.origin)) return false;
             report_.add(kFolderUnreadable, entry.place(), "this user may not read it");
             return true;
           }) > 0;
  }

  void add_library(const std::string& library) {
    for (const Package& package : open_source(library)) {
      if (!package.traits.is_loadable) {
        throw Error(library, "it is no shared library, which --library needs");
      }
      add(package,
          {library, "library", "a linked library, which comes before all installed vendors"});
      report_errors_of(package);
    }
  }

  void add_folder(const SearchPlace& place) {
    Package package = read_vendor_folder(place.path, {});
    // The checks would take what is hidden for missing.
    if (!drop_forbidden(package)) report_errors_of(package);
    InstalledVendor& vendor = add(package, place);
    check_library_path(place.path);
    if (!result_.toolkit ||
        is_compiler_accepted(vendor.compiler_version, result_.toolkit->accepted_compilers)) {
      return;
    }
    vendor.skipped_because = format("it was built by compiler {}, and the toolkit accepts {}",
                                    vendor.compiler_version, result_.toolkit->accepted_compilers);
    report_.add(kCompilerUnsupported, {join_path(place.path, kVersionFile)},
                vendor.skipped_because);
  }

  void check_library_path(const std::string& vendor_folder) {
    const std::string folder = join_path(vendor_folder, "op_api/lib");
    const std::string search_path = environment("LD_LIBRARY_PATH");
    const auto names_it = [&](std::string_view entry) {
      const std::string place(entry);
      return !is_forbidden(place) && real_path(place) == real_path(folder);
    };
    if (is_forbidden(folder) || !is_folder(folder) ||
        std::ranges::any_of(split(search_path, ":"), names_it))
      return;
    const std::string script = join_path(vendor_folder, "bin/set_env.bash");
    report_.add(kLibraryPathMissing, {folder}, "it is not in LD_LIBRARY_PATH",
                !is_forbidden(script) && is_file(script) ? format("source {}", script) : "");
  }

  // Only its ops-info is read: the set is huge, and no fault in it is the user's to fix.
  void add_built_in(const std::string& folder) {
    const std::string ops_info = join_path(folder, kOpsInfoFolder);
    if (!is_folder(ops_info)) return;
    Package package{.vendor = std::string(kBuiltIn), .entries = scan_folder(ops_info).files};
    for (Entry& entry : package.entries) entry.path = join_path(kOpsInfoFolder, entry.path);
    InstalledVendor& vendor =
        add(package, {folder, std::string(kBuiltIn), "the toolkit's own set, which comes last"});
    std::erase_if(vendor.ops, [&](const auto& op) { return op.first != vendor.asked_op; });
    for (auto& [type, op] : vendor.ops) op.socs.swap(op.source_socs);
  }

  // npu-smi shows a chip's name, such as Ascend910B3, which is its SoC's with digits added.
  std::string soc_of_chip(const std::string& chip) const {
    std::string best;
    for (const InstalledVendor& vendor : result_.vendors) {
      for (const auto& [type, op] : vendor.ops) {
        for (const std::string& soc : op.socs) {
          if (chip.starts_with(soc) && soc.size() > best.size() &&
              std::ranges::all_of(chip.substr(soc.size()), is_digit)) {
            best = soc;
          }
        }
      }
    }
    return best.empty() ? chip : best;
  }

  void report_shadowed_ops() {
    std::map<std::string, std::vector<const InstalledVendor*>> owners;
    for (const InstalledVendor& vendor : result_.vendors) {
      for (const auto& [type, op] : vendor.ops) {
        if (vendor.skipped_because.empty() && covers(op, result_.soc) &&
            vendor.place.via != kBuiltIn) {
          owners[type].push_back(&vendor);
        }
      }
    }
    for (const auto& [type, vendors] : owners) {
      for (const InstalledVendor* later : std::span(vendors).subspan(1)) {
        report_.add(kOpShadowed, {later->place.path, type},
                    format("{} is also in {} ({}), which comes first", type, vendors[0]->name,
                           vendors[0]->place.path));
      }
    }
  }

  void judge_providers() {
    using Verdict = Provider::Verdict;
    bool has_winner = false;
    for (size_t index = 0; index < result_.vendors.size(); ++index) {
      const InstalledVendor& vendor = result_.vendors[index];
      if (vendor.asked_op.empty()) continue;
      Verdict verdict = has_winner ? Verdict::shadowed : Verdict::wins;
      if (!covers(vendor.ops.at(vendor.asked_op), result_.soc)) verdict = Verdict::lacks_soc;
      if (!vendor.skipped_because.empty()) verdict = Verdict::skipped;
      has_winner = has_winner || verdict == Verdict::wins;
      result_.providers.push_back({index, verdict});
    }
    std::ranges::stable_sort(result_.providers, {}, &Provider::verdict);
    if (has_winner) return;

    Strings known;
    for (const InstalledVendor& vendor : result_.vendors) {
      for (const auto& [type, op] : vendor.ops) known.push_back(type);
    }
    const std::string guess = result_.providers.empty() ? closest_word(options_.op, known) : "";
    std::string fix = guess.empty() ? "" : format("did you mean {}?", guess);
    if (!result_.providers.empty()) fix = "build it for this SoC and this toolkit";
    if (fix.empty() && report_.error_count() > 0) {
      fix = "fix the other errors first; if it is still not found, install its package";
    }
    report_.add(kOpNotFound, {options_.op},
                format("no vendor that the runtime uses has this op{}",
                       result_.soc.empty() ? "" : " for " + result_.soc),
                fix);
  }

  const DoctorOptions& options_;
  Report& report_;
  Diagnosis result_;
};

}  // namespace

Diagnosis diagnose(const DoctorOptions& options, Report& report) {
  return Doctor(options, report).run();
}

}  // namespace opkg
