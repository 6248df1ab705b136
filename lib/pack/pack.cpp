// `opkg pack` puts a vendor's files into a static library, so that a project can link its operators
// into one shared library and ship no folder beside it. pack() and embed(), at the end of this
// file, list the steps. The functions above them are those steps, in the order in which they run.
#include "pack/pack.h"

#include <malloc.h>

#include <numeric>

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cann/layout.h"
#include "check/kept_facts.h"
#include "codegen/tables.h"
#include "pack/archive.h"
#include "pack/staging.h"

namespace opkg {
namespace {

const Rule kPlatformForced{"platform-forced", Severity::warning,
                           "the archive does not link for x86_64", "pass -p aarch64"};

struct PackPaths {
  std::string archive;
  std::string ge_table;
  std::string registry;
  Depfile depfile;

  explicit PackPaths(const PackOptions& options)
      : archive(join_path(options.output_folder, "libopregistry.a")),
        ge_table(join_path(options.output_folder, "ge_table_op_resource.h")),
        registry(join_path(options.registry_folder, "custom_op_registry_V2.cpp")),
        depfile(options.depfile, archive) {}

  Strings products() const { return {archive, ge_table, registry}; }
};

// A build links its host code after this step, or with its output. What lies in its folder now is
// from the last time, and says nothing about this package.
bool is_step_of_a_build(const PackOptions& options) {
  const std::string output = real_path(options.output_folder);
  const auto holds_output = [&](const std::string& source) {
    return is_within(output, real_path(source));
  };
  if (!options.depfile.empty() || std::ranges::any_of(options.selection.sources, holds_output)) {
    return true;
  }
  for (std::string_view folder = output; folder.size() > 1; folder = parent_of(folder)) {
    if (exists(join_path(folder, "CMakeCache.txt"))) return true;
  }
  return false;
}

// Reads the package. The outputs often lie inside the input, and must never be read as a part of
// it.
Package read_inputs(PackOptions& options, const PackPaths& paths, Report& report) {
  Strings own = paths.products();
  append(own, paths.depfile.earlier_output());
  if (!options.staging_base.empty() && !options.selection.vendor.empty()) {
    own.push_back(join_path(options.staging_base, options.selection.vendor));
  }
  options.selection.read.ignored = ids_of(own);
  options.selection.read.is_for_embedding = true;
  options.selection.checks_host_code =
      options.check && options.selection.sources.size() == 1 && !is_step_of_a_build(options);
  Package package = select_package(options.selection, Purpose::embedding, report);
  for (const std::string& output : paths.products()) refuse_overwriting_input(output, package);
  if (options.staging_base.empty() || !options.selection.vendor.empty()) return package;

  // The staged folder is named after the vendor, which is known only now. If the first reading went
  // into that folder, the package is read again without it.
  const auto staged = find_stamp(join_path(options.staging_base, package.vendor));
  const auto is_staged = [&](const std::string& folder) {
    return name_of(folder) == package.vendor && has(ids_of({folder}), staged->id);
  };
  if (!staged || std::ranges::none_of(package.watched, is_staged)) return package;
  options.selection.read.ignored.push_back(staged->id);
  return select_package(options.selection, Purpose::embedding, report);
}

// Returns the folder for the staged copy of the package, or empty text if none was asked for.
std::string staged_folder(const PackOptions& options, const Package& package) {
  if (options.staging_base.empty()) return {};
  std::string folder = join_path(options.staging_base, package.vendor);
  if (is_link(folder) && is_folder(folder)) folder = real_path(folder);
  for (const std::string& other :
       {options.output_folder, options.registry_folder, options.depfile}) {
    if (other.empty() || !is_within(real_path(other), real_path(folder))) continue;
    throw Error(other,
                format("it lies in the staged folder {}, which holds only the package", folder),
                "choose another folder for it, or for -c");
  }
  return folder;
}

// `pack` has one table, which lists every file, and which both of its C++ outputs hold.
TableSources package_table(const Package& package, const PackPaths& paths) {
  TableSources table{.scope = std::string(kPackageScope),
                     .owner = package.vendor,
                     .files = std::vector<size_t>(
                         std::ranges::count(package.entries, false, &Entry::is_only_checked)),
                     .sources = {{paths.ge_table, ge_header()},
                                 {paths.registry, registry_source(package.vendor)}}};
  std::iota(table.files.begin(), table.files.end(), 0);
  return table;
}

Strings folders_to_lock(const PackOptions& options, const PackPaths& paths,
                        const std::string& staged) {
  Strings folders = {options.output_folder, options.registry_folder};
  if (!staged.empty()) folders.push_back(folder_of(staged));
  append(folders, paths.depfile.folders());
  return folders;
}

// The dry run checks the package and the output folders as a real run does, but locks and writes
// nothing.
JobSummary rehearse(const Package& package, const Embedding& job, const Strings& folders,
                    Report& report) {
  StagedTree staged(job.staged_folder, package);
  staged.list();
  for (const std::string& folder : folders) FolderLock::require_possible(folder);
  const Operators operators = check_package(package, job.checks, report);
  report.stop_on_errors();
  return {.contents = summarize(operators, job.platform),
          .kept = staged.to_keep(read_state(job.state).value_or(BuildState()))};
}

// Lists everything, apart from the files' bytes, whose change calls for a rebuild.
Strings settings_of(const Package& package, const Embedding& job) {
  Strings settings = job.settings;
  append(settings, {package.vendor, std::string(platform_name(job.platform)), job.archive,
                    job.checks.is_enabled ? "checked" : "", job.link.grouped ? "grouped" : "",
                    job.link.relink_only ? "relink-only" : "",
                    job.link.accepts_old_objects ? "old objects" : ""});
  // A file that became a link, or ceased to be one, may have kept its bytes.
  for (const auto& [link, target] : package.outside_links) append(settings, {link, target});
  settings.push_back(std::to_string(package.outside_links.size()));
  return settings;
}

// Finds out whether the last run's outputs still hold, and leaves the answer in `rebuild`. The
// staged copy is listed on another thread meanwhile. A run that has work anyway does not wait for
// that.
void compare_with_last_run(const Package& package, const Embedding& job, Rebuild& rebuild,
                           StagedTree& staged, JobSummary& summary) {
  staged.start_listing();
  rebuild.compare(settings_of(package, job));
  if (rebuild.is_needed()) return;
  summary.contents = summarize(Operators::outline(package), job.platform);
  staged.compare(rebuild);
}

// Plans the archive, and meanwhile finds out what the staged copy lacks.
std::unique_ptr<PackageArchive> plan_outputs(const Package& package, const Embedding& job,
                                             Rebuild& rebuild, StagedTree& staged,
                                             Transaction& transaction) {
  std::unique_ptr<PackageArchive> archive;
  run_both(
      [&] {
        staged.compare(rebuild);
        staged.begin(rebuild.last(), transaction);
      },
      [&] { archive = std::make_unique<PackageArchive>(package, job, rebuild, transaction); });
  return archive;
}

// Gives the checks the last run's facts of the files that have not changed. Returns, for each
// entry, whether it is one of those.
std::vector<bool> recall_facts(const Rebuild& rebuild, PackageChecker& checker) {
  const auto digest_if_unchanged = [&](size_t index) {
    const BuildState::Input* const record = rebuild.unchanged(index);
    return record != nullptr ? &record->digest : nullptr;
  };
  return restore_facts(rebuild.kept_facts_path(), digest_if_unchanged, checker);
}

// Makes the one pass over the package, in which each file's bytes are checked, hashed, archived and
// staged while they are in memory. An unchanged file is not read: its bytes are copied from the
// last archive.
void read_changed_files(PackageChecker& checker, const std::vector<bool>& is_known,
                        PackageArchive& archive, Rebuild& rebuild, StagedTree& staged) {
  const auto is_wanted = [&](size_t index) {
    return !is_known[index] || staged.needs(checker.package().entries[index]);
  };
  checker.read_files(archive.pass(is_wanted), [&](const Visit& file) {
    rebuild.note_read(file, archive.add(file));
    staged.write(file, rebuild);
  });
}

// Facts of a file that has changed are never used, so after a small edit the old ones can stay:
// reading a few files again costs the next run less than saving all the facts costs this one.
void keep_facts(const PackageChecker& checker, const std::vector<bool>& is_known,
                const Rebuild& rebuild, Transaction& transaction) try {
  constexpr size_t kBytesForEachEdited = 200;
  const Entries& entries = checker.package().entries;
  uint64_t edited_size = 0;
  for (size_t index = 0; index < entries.size(); ++index) {
    if (!is_known[index] && can_keep_facts(checker, entries[index])) {
      edited_size += entries[index].size;
    }
  }
  if (edited_size * kBytesForEachEdited < total_size(entries)) return;
  save_facts(
      checker, [&](size_t index) { return &rebuild.digest(index); },
      transaction.open(rebuild.kept_facts_path()));
} catch (const Error&) {
  return;  // The next run reads the files again.
}

// malloc keeps what a step has freed, but the next step's large buffers do not fit in there.
void return_free_memory() { malloc_trim(0); }

// Runs the checks that compare files with each other, and meanwhile completes the outputs.
JobSummary finish_outputs(const Embedding& job, PackageChecker& checker, PackageArchive& archive,
                          Rebuild& rebuild) {
  JobSummary summary;
  const auto check = [&] {
    checker.finish();
    summary.contents = summarize(checker.operators(), job.platform);
  };
  run_both(check, [&] {
    summary.outputs = archive.finish(job.find_tables ? job.find_tables(checker) : job.fixed_tables);
  });
  rebuild.set_archive_map(archive.archive_map());
  return summary;
}

}  // namespace

Platform choose_platform(std::optional<Platform> requested, const Package& package,
                         Report& report) {
  constexpr const char* kArmOnlySoc = "ascend610lite";
  const Platform platform = requested.value_or(kHostPlatform);
  if (platform == Platform::aarch64) return platform;
  const std::set<std::string> socs = socs_of(package.entries);
  if (!socs.contains(kArmOnlySoc)) return platform;
  if (socs.size() > 1) {
    throw Error(package.source,
                format("{} needs an aarch64 archive, but the other SoCs are packed for x86_64",
                       kArmOnlySoc),
                "pass -p aarch64, or pack that SoC on its own");
  }
  report.add(kPlatformForced, {package.source},
             format("{} is always packed for aarch64, as CANN does", kArmOnlySoc));
  return Platform::aarch64;
}

JobSummary pack(PackOptions options, Report& report) {
  const PackPaths paths(options);
  const Package package = read_inputs(options, paths, report);
  const Platform platform = choose_platform(options.platform, package, report);
  const Embedding job{
      .kind = ArchiveKind::registry,
      .platform = platform,
      .link = options.link,
      .archive = paths.archive,
      .state = join_path(options.output_folder, ".opkg-pack.state"),
      .staged_folder = staged_folder(options, package),
      .depfile = paths.depfile,
      .checks = {.is_enabled = options.check, .platform = platform},
      .settings = {paths.registry, real_path(paths.registry), options.selection.read.kernel_folder,
                   join(options.selection.sources, "\n")},
      .fixed_tables = {package_table(package, paths)}};
  const Strings folders = folders_to_lock(options, paths, job.staged_folder);

  JobSummary summary;
  if (options.dry_run) {
    summary = rehearse(package, job, folders, report);
  } else {
    Transaction transaction(folders);
    summary = embed(package, job, transaction, report);
  }
  summary.outputs = paths.products();
  if (!job.staged_folder.empty()) summary.outputs.push_back(job.staged_folder);
  return summary;
}

JobSummary embed(const Package& package, const Embedding& job, Transaction& transaction,
                 Report& report) {
  JobSummary summary;
  Rebuild rebuild(job.state, package);
  StagedTree staged(job.staged_folder, package);
  compare_with_last_run(package, job, rebuild, staged, summary);

  // Write the outputs under temporary names, or repeat what the last run found. These findings come
  // from the files' contents, and are kept apart because only they are saved for the next run.
  Report findings;
  std::unique_ptr<PackageChecker> checker;
  std::vector<bool> is_known;
  if (rebuild.is_needed()) {
    std::unique_ptr<PackageArchive> archive;
    run_both([&] { archive = plan_outputs(package, job, rebuild, staged, transaction); },
             [&] {
               checker = std::make_unique<PackageChecker>(package, job.checks, findings);
               is_known = recall_facts(rebuild, *checker);
             });
    read_changed_files(*checker, is_known, *archive, rebuild, staged);
    return_free_memory();
    summary = finish_outputs(job, *checker, *archive, rebuild);
  } else {
    summary.outputs = rebuild.replay(findings);
  }
  for (Finding& finding : findings.findings()) report.add(std::move(finding));
  report.stop_on_errors();

  // No output has changed so far. The commit puts all of them in place, or none.
  if (job.remove_stale) job.remove_stale(summary.outputs);
  job.depfile.write(package, summary.outputs, transaction);
  summary.changed = transaction.commit(job.archive);
  summary.kept = transaction.kept();
  summary.rebuild_reason = rebuild.reason();

  // The state comes last, so that a run which is killed before this point counts as not done.
  return_free_memory();
  rebuild.save(transaction, summary.outputs, findings, [&] {
    if (checker) keep_facts(*checker, is_known, rebuild, transaction);
    checker.reset();
  });
  return summary;
}

}  // namespace opkg
