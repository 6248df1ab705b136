#include "pack/pack.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "check/checker.h"
#include "elfembed/archive_writer.h"
#include "pack/embedding.h"
#include "pack/staging.h"

namespace opkg {
namespace {

struct PackPaths {
  std::string archive;
  std::string ge_table;
  std::string registry;
  std::string state;

  explicit PackPaths(const PackOptions& options)
      : archive(join_path(options.output_folder, "libopregistry.a")),
        ge_table(join_path(options.output_folder, "ge_table_op_resource.h")),
        registry(join_path(options.registry_folder, "custom_op_registry_V2.cpp")),
        state(join_path(options.output_folder, ".opkg-pack.state")) {}

  Strings products() const { return {archive, ge_table, registry}; }
};

// Outputs often lie inside the input, and must never be read back as part of it.
Package read_inputs(PackOptions& options, const PackPaths& paths, Report& report) {
  Strings own = paths.products();
  if (!options.staging_base.empty() && !options.selection.vendor.empty()) {
    own.push_back(join_path(options.staging_base, options.selection.vendor));
  }
  options.selection.read.ignored = ids_of(own);
  Package package = select_package(options.selection, Purpose::embedding, report);
  for (const std::string& output : paths.products()) refuse_overwriting_input(output, package);
  if (options.staging_base.empty() || !options.selection.vendor.empty()) return package;

  // Only now is the staged folder's name known. Read again if the first look went into it.
  const auto staged = find_stamp(join_path(options.staging_base, package.vendor));
  const auto is_staged = [&](const std::string& folder) {
    return name_of(folder) == package.vendor && has(ids_of({folder}), staged->id);
  };
  if (!staged || std::ranges::none_of(package.watched, is_staged)) return package;
  options.selection.read.ignored.push_back(staged->id);
  return select_package(options.selection, Purpose::embedding, report);
}

// Empty if there is none.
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

Strings folders_to_lock(const PackOptions& options, const std::string& staged) {
  Strings folders = {options.output_folder, options.registry_folder};
  if (!staged.empty()) folders.push_back(folder_of(staged));
  if (!options.depfile.empty()) folders.push_back(folder_of(options.depfile));
  return folders;
}

Strings settings_of(const PackOptions& options, const PackPaths& paths, const Package& package,
                    Platform platform) {
  return {package.vendor,
          std::string(platform_name(platform)),
          options.check ? "checked" : "",
          paths.archive,
          paths.registry,
          real_path(paths.registry)};
}

// One pass: each file's bytes are checked, then handed to `write`. `finish` may run although the
// checks fail, since nothing that it writes is committed then.
void read_and_check(const Package& package, Platform platform, bool check, Report& report,
                    const std::function<void(const Visit&)>& write,
                    const std::function<void()>& finish) {
  PackageChecker checker(package, {.platform = platform}, report);
  for_each_file(package.entries, checker.pass("packing"), [&](const Visit& file) {
    if (check) checker.check(file);
    write(file);
  });
  run_both(finish, [&] {
    if (check) checker.finish();
  });
  report.stop_on_errors();
}

void write_tables(const ArchiveWriter& archive, const PackPaths& paths, Outputs& outputs) {
  std::vector<TableRow> rows;
  rows.reserve(archive.manifest().files.size());
  for (const ManifestFile& file : archive.manifest().files) rows.push_back(table_row(file));
  const PackageTable table(archive.manifest().vendor, rows,
                           {.symbol = archive.manifest_symbol(), .size = archive.manifest_size()});
  outputs.text(paths.registry, table.registry_source());
  outputs.text(paths.ge_table, table.ge_header());
}

}  // namespace

JobSummary pack(PackOptions options, Report& report) {
  const PackPaths paths(options);
  const Package package = read_inputs(options, paths, report);
  const Platform platform = choose_platform(options.platform, package, report);
  const std::string staged_path = staged_folder(options, package);

  std::optional<Outputs> outputs;
  if (!options.dry_run) outputs.emplace(folders_to_lock(options, staged_path));
  std::optional<StagedTree> staged;
  std::optional<Rebuild> rebuild;
  JobSummary summary;
  run_both(
      [&] {
        if (!staged_path.empty()) staged.emplace(staged_path, package);
      },
      [&] {
        summary = summarize(package, platform);
        if (outputs) {
          rebuild.emplace(paths.state, settings_of(options, paths, package, platform), package);
        }
      });
  summary.outputs = paths.products();
  if (staged) summary.outputs.push_back(staged_path);
  if (!outputs || !rebuild) {
    for (const std::string& folder : folders_to_lock(options, staged_path)) {
      FolderLock::require_possible(folder);
    }
    read_and_check(package, platform, options.check, report, [](const Visit&) {}, [] {});
    return summary;
  }

  if (staged) staged->compare(*rebuild);
  if (rebuild->is_needed()) {
    ArchiveWriter archive(outputs->file(paths.archive),
                          {ArchiveKind::registry, package.vendor, plan_files(package.entries, "")},
                          platform);
    if (staged) staged->begin(*outputs);
    const auto write = [&](const Visit& file) {
      const Digest digest = digest_of(file.bytes);
      rebuild->note_read(file, digest);
      archive.add(file.worker, file.index, file.bytes, digest);
      if (staged) staged->write(file, *rebuild);
    };
    read_and_check(package, platform, options.check, report, write, [&] {
      archive.finish();
      write_tables(archive, paths, *outputs);
    });
  } else {
    rebuild->replay(report);
  }
  write_depfile(*outputs, options.depfile, paths.products(), package);
  summary.changed = outputs->commit();
  summary.rebuild_reason = rebuild->reason();
  rebuild->save(*outputs, paths.products(), report);
  return summary;
}

}  // namespace opkg
