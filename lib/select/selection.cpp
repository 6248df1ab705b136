#include "select/selection.h"

#include <utility>

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/contents.h"
#include "cann/layout.h"
#include "cann/names.h"
#include "check/checker.h"
#include "check/tables.h"
#include "codegen/template.h"
#include "container/installer.h"
#include "select/filters.h"
#include "select/op_filter.h"
#include "select/shards.h"
#include "select/union.h"
#include "select/vendor_groups.h"
#include "select/wheel_needs.h"
#include "source/hostless.h"
#include "source/source.h"
#include "source/stale_files.h"

namespace opkg {
namespace {

const Rule kHostCodeNotEmbedded{"host-code-not-embedded", Severity::warning,
                                "without it the op has no tiling, shapes or API",
                                "link the op's host code into the same library as the registry"};

bool has_host_library(const Package& package) {
  return std::ranges::any_of(package.entries, [](const Entry& entry) {
    return locate(entry.path).role == Role::host_library;
  });
}

// Without a library, the headers have nothing to be compared with.
Entries host_code_of(const Package& package) {
  Entries files;
  if (!has_host_library(package)) return files;
  std::ranges::copy_if(package.entries, std::back_inserter(files), is_code_beside_library);
  return files;
}

void warn_of_host_code(const Package& package, Report& report) {
  if (!package.traits.is_unfinished && has_host_library(package)) {
    report.add(kHostCodeNotEmbedded, {package.source},
               "its host libraries are not embedded: the op's host code must still be linked in");
  }
}

void warn_of_edited_script(const Package& package, Report& report) {
  const Entry* const script = find_entry(package.installer_files, "install.sh");
  if (script == nullptr || !is_altered_script(read_start(*script))) return;
  report.add(kInstallScriptReplaced, {script->origin},
             "it is opkg's script, but was edited, and a new one replaces it",
             format("to keep the edits, remove its line that says \"{}\"", kGeneratedMarker));
}

void prepare_to_install(Package& package, const std::string& vendor, Report& report) {
  if (package.traits.has_build_runpaths()) clear_runpaths(package);
  // Without an install.sh, the files beside the vendor served a script that is not carried over.
  if (!package.traits.is_unfinished &&
      find_entry(package.installer_files, "install.sh") == nullptr) {
    package.installer_files.clear();
  }
  std::erase_if(package.installer_files, [](const Entry& file) { return is_litter(file.path); });
  const Entry* const script = own_install_script(package);
  if (script == nullptr) {
    warn_of_edited_script(package, report);
    std::erase_if(package.installer_files, [](const Entry& file) {
      return is_one_of(file.path, {"install.sh", "uninstall.sh"});
    });
  }
  if (script == nullptr || vendor == package.vendor) return;
  report.add(kInstallScriptReplaced, {script->origin},
             "it may have the old vendor's name written in, so opkg's installer replaces it");
  package.installer_files.clear();
}

bool goes_back_to_its_wheel(const Package& package, const Selection& selection) {
  return package.wheel_members && !selection.home_wheel.empty() &&
         ids_of({package.consulted.back()}) == ids_of({selection.home_wheel});
}

Package prepared(Package package, const Selection& selection, Purpose purpose, Report& report) {
  if (package.traits.is_loose) {
    throw Error(package.source,
                "nothing to pack: it holds loose kernels, but no ops-info or vendor tree",
                "name the build folder, usually build_out; -k names its kernel folder");
  }
  if (package.traits.launches_directly) {
    throw Error(package.source,
                "it has no vendor: its kernels lie in a host library, which launches them itself",
                "ship that library as it is; `opkg verify` checks it");
  }
  const std::string vendor = selection.vendor.empty() ? package.vendor : selection.vendor;
  if (const std::string problem = vendor_name_problem(vendor, purpose); !problem.empty()) {
    throw Error(package.source, problem, "choose another with -n");
  }
  // No output takes over the script at the head of a source installer.
  for (Finding& finding : package.findings) {
    if (finding.id == kInstallScriptDamaged.id) finding.severity = Severity::warning;
  }
  check_linked_tables(package, report);
  // A stale file causes other faults, whose findings would only mislead.
  if (has_stale_files(package)) {
    report_on_source(package, report);
    report.stop_on_errors();
  }
  if (purpose == Purpose::installing) {
    if (!goes_back_to_its_wheel(package, selection)) bring_needs_from_wheel(package, report);
    prepare_to_install(package, vendor, report);
  }
  rename_vendor(package, vendor);
  return package;
}

// A glob or an op's name need only match in one of the packages. Returns, for each, whether it
// still has an op that was asked for.
std::vector<bool> filter(std::vector<Package>& packages, const Selection& selection,
                         Report& report) {
  std::vector<bool> is_wanted;
  for (Package& package : packages) {
    drop_private_files(package);
    // The tar of macOS stores each file's attributes as one more file, which CANN would try to
    // read.
    package.skip_if(
        [](const Entry& entry) { return name_of(entry.path).starts_with("._") ? "litter" : ""; });
  }
  exclude(packages, selection.excludes, report);
  OpFilter ops(selection.ops, selection.without_ops);
  for (Package& package : packages) is_wanted.push_back(ops.apply(package));
  ops.require_matches(packages.front().source);
  return is_wanted;
}

void prepare_to_embed(Package& package, const Selection& selection, Report& report) {
  warn_of_host_code(package, report);
  Entries host_code = selection.checks_host_code ? host_code_of(package) : Entries();
  keep_embeddable(package);
  if (!package.entries.empty() && !host_code.empty()) {
    for (Entry& entry : host_code) entry.is_only_checked = true;
    append(package.entries, std::move(host_code));
    package.settle();
  }
  package.installer_files.clear();
}

// Puts the source that --host-from names first, so that it also supplies the installer's script.
Strings ordered_sources(const Selection& selection) {
  Strings sources = selection.sources;
  if (selection.host_from.empty()) return sources;
  const auto host = std::ranges::find(sources, real_path(selection.host_from), real_path);
  if (host == sources.end()) {
    throw UsageError(selection.host_from, "--host-from must name one of the sources");
  }
  std::rotate(sources.begin(), host, host + 1);
  return sources;
}

// Reports what the readers found wrong with the sources, unless another source has made up for it.
void report_on_united(Package& package, Purpose purpose, Report& report) {
  std::erase_if(package.findings, [&](const Finding& finding) {
    return is_hostless_finding(finding) || (finding.id == kHostLibraryMissing.id &&
                                            find_entry(package.entries, finding.path) != nullptr);
  });
  if (purpose == Purpose::installing) note_if_hostless(package);
  report_on_source(package, report);
}

// Makes one vendor of these filtered packages.
Package as_one(std::vector<Package> packages, const Selection& selection, Purpose purpose,
               Report& report) {
  const Provenance stamp = take_provenance(packages, selection.stamp);
  const Shards shards(packages);
  if (purpose == Purpose::embedding) {
    for (Package& package : packages) prepare_to_embed(package, selection, report);
  }
  Package package = unite(std::move(packages), !selection.host_from.empty());
  // The CPU and the tables of a source archive or library do not describe the output.
  package.platform.reset();
  package.traits.is_loadable = false;
  package.table_files.clear();
  drop_apis_of_other_socs(package, selection.read.socs);
  select_socs(package, selection.read.socs);
  shards.judge(package);
  report_on_united(package, purpose, report);
  if (package.entries.empty()) {
    throw Error(package.source,
                "nothing to pack: looked for ops-info, kernels, kernel sources and plugins, and "
                "none is left",
                "build the operators first, and check --exclude");
  }
  ensure_impl_folder(package);
  add_provenance(package, stamp);
  return package;
}

}  // namespace

const Entry* own_install_script(const Package& package) {
  const Entry* const script = find_entry(package.installer_files, "install.sh");
  return script != nullptr && !is_generated(read_start(*script)) ? script : nullptr;
}

void excuse_partial_build(const Package& package, Report& report) {
  if (package.partial_because.empty()) return;
  for (const char* const id :
       {"op-without-kernel", "signature-without-kernel", "api-without-kernel"}) {
    report.excuse(id, package.partial_because);
  }
}

void report_on_source(Package& package, Report& report) {
  excuse_partial_build(package, report);
  for (Finding& finding : std::exchange(package.findings, {})) report.add(std::move(finding));
}

Package choose_vendor(std::vector<Package> packages, const std::string& vendor) {
  if (packages.size() == 1) return std::move(packages.front());
  Strings names;
  Package* chosen = nullptr;
  for (Package& package : packages) {
    names.push_back(package.vendor);
    if (package.vendor != vendor) continue;
    if (chosen != nullptr) throw_namesakes(*chosen, package);
    chosen = &package;
  }
  if (chosen != nullptr) return std::move(*chosen);
  throw Error(packages.front().source,
              format("it is one of several vendors here: {}", join(names, ", ")),
              "choose one with -n");
}

Package select_package(const Selection& selection, Purpose purpose, Report& report) {
  std::vector<Package> packages;
  for (const std::string& source : ordered_sources(selection)) {
    packages.push_back(
        prepared(choose_vendor(open_source(source, selection.read), selection.vendor), selection,
                 purpose, report));
  }
  filter(packages, selection, report);
  return as_one(std::move(packages), selection, purpose, report);
}

std::vector<Package> select_to_install(const Selection& selection, Report& report) {
  constexpr Purpose kPurpose = Purpose::installing;
  std::vector<Package> vendors;
  if (!selection.vendor.empty()) {
    vendors.push_back(select_package(selection, kPurpose, report));
    return vendors;
  }
  std::vector<Package> packages;
  std::vector<Strings> names_by_source;
  for (const std::string& source : ordered_sources(selection)) {
    std::vector<Package> opened = open_source(source, selection.read);
    names_by_source.push_back(distinct_vendors(opened));
    for (Package& package : opened) {
      packages.push_back(prepared(std::move(package), selection, kPurpose, report));
    }
  }
  const std::vector<bool> is_wanted = filter(packages, selection, report);
  std::vector<std::vector<Package>> groups = by_vendor(std::move(packages), is_wanted);
  for (std::vector<Package>& group : groups) {
    Selection own = selection;
    if (!has(names_by_source.front(), group.front().vendor)) own.host_from.clear();
    // A SoC need only be in one of several vendors, so those are narrowed together, below.
    if (groups.size() > 1) own.read.socs.clear();
    vendors.push_back(as_one(std::move(group), own, kPurpose, report));
  }
  if (vendors.size() == 1) return vendors;
  for (Package& vendor : vendors) drop_apis_of_other_socs(vendor, selection.read.socs);
  select_socs(vendors, selection.read.socs);
  refuse_rival_vendors(vendors, names_by_source);
  share_one_installer(vendors, report);
  return vendors;
}

std::vector<Package> select_vendor_files(const Selection& selection, Report& report) {
  Report of_source;
  std::vector<Package> packages = select_to_install(selection, of_source);
  for (Package& package : packages) {
    excuse_partial_build(package, report);
    package.installer_files.clear();
  }
  // The source's install.sh is neither run nor written, so nothing about it matters here.
  for (Finding& finding : of_source.findings()) {
    if (!finding.id.starts_with("install-script-")) report.add(std::move(finding));
  }
  return packages;
}

std::vector<Package> select_each_vendor(const Selection& selection, Report& report) {
  ReadOptions read = selection.read;
  read.wants_direct_launch =
      selection.ops.empty() && selection.without_ops.empty() && read.socs.empty();
  std::vector<Package> packages = open_source(selection.sources.front(), read);
  if (!read.wants_direct_launch && packages.front().traits.launches_directly) {
    throw Error(packages.front().source,
                "its kernels lie together in a host library, so none can be chosen by op or SoC",
                "take it whole, or leave device objects out with --exclude");
  }
  const std::vector<bool> is_wanted = filter(packages, selection, report);
  std::vector<Package> chosen;
  for (size_t index = 0; index < packages.size(); ++index) {
    if (is_wanted[index]) chosen.push_back(std::move(packages[index]));
  }
  for (Package& package : chosen) drop_apis_of_other_socs(package, selection.read.socs);
  select_socs(chosen, selection.read.socs);
  for (Package& package : chosen) {
    if (package.skipped.contains(std::string(kOtherOps))) ensure_impl_folder(package);
  }
  return chosen;
}

std::string vendor_name_problem(const std::string& name, Purpose purpose) {
  // An installer holds no C++, and programs may have the vendor's path built in.
  if (purpose != Purpose::installing || name.empty()) return vendor_name_problem(name);
  std::string as_word = name;
  std::replace(as_word.begin() + 1, as_word.end(), '-', '_');
  if (is_word(as_word)) return vendor_name_problem(as_word);
  return format("the vendor name \"{}\" may hold only letters, digits, _ and a - that is not first",
                name);
}

}  // namespace opkg
