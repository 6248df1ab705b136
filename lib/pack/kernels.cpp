#include "pack/kernels.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cann/layout.h"
#include "codegen/template.h"
#include "elfembed/archive_writer.h"
#include "output/rebuild.h"
#include "pack/embedding.h"
#include "pack/index.h"
#include "pack/op_tables.h"
#include "source/build_tree.h"
#include "source/filters.h"

namespace opkg {
namespace {

constexpr std::string_view kHeaderEnding = "_op_resource.h";

// opkg's own files in the output folder, wherever in the input that lies.
std::vector<FileId> own_files(const KernelsOptions& options) {
  Strings paths = {join_path(options.output_folder, "libkernels.a")};
  if (!is_folder(options.output_folder)) return ids_of(paths);
  // With nothing else in it, the folder itself must not pass for a SoC's or an op's.
  const auto is_output = [](const std::string& name) {
    return name.starts_with('.') || name.ends_with(kHeaderEnding) || name.ends_with(".a");
  };
  if (std::ranges::all_of(list_folder(options.output_folder), is_output)) {
    paths.push_back(options.output_folder);
  }
  return ids_of(paths);
}

// Indexing edits the input, so a broken kernel has to be found before that.
void require_sound_kernels(const std::string& binary, const KernelsOptions& options,
                           Report& report) {
  Package package =
      read_binary_folder(binary, {.socs = options.socs, .ignored = own_files(options)});
  select_socs(package, options.socs);
  std::erase_if(package.entries,
                [](const Entry& entry) { return is_within(entry.path, kConfigFolder); });
  check_package(package, {}, report);
  report.stop_on_errors();
}

bool has_op_folders(const std::string& folder) {
  const auto is_kernel_file = [](const std::string& name) {
    return is_one_of(suffix_of(name), {".o", ".json"});
  };
  return std::ranges::any_of(subfolders(folder), [&](const std::string& op) {
    return std::ranges::any_of(list_folder(join_path(folder, op)), is_kernel_file);
  });
}

void index_each_soc(const std::string& binary, const KernelsOptions& options, Report& report) {
  std::vector<IndexOptions> jobs;
  for (const std::string& soc : subfolders(binary)) {
    if (is_one_of(soc, {"config", "dynamic", "library"}) || !is_word(soc) || is_litter(soc) ||
        (!options.socs.empty() && !has(options.socs, lower(soc)))) {
      continue;
    }
    IndexOptions job{.folder = join_path(binary, soc),
                     .soc = soc,
                     .output_folder = format("{}/config/{}", binary, soc),
                     .write_summaries = false,
                     .skip_empty_ops = true,
                     .owns_output_folder = true};
    if (has_op_folders(job.folder + "/bin")) job.output_folder = job.folder += "/bin";
    if (has_op_folders(job.folder) || is_folder(job.output_folder)) jobs.push_back(std::move(job));
  }
  Report indexing(Report::Purpose::writing);
  try {
    index_socs(jobs, indexing, [&] { require_sound_kernels(binary, options, indexing); });
  } catch (const Refused&) {
    // The warnings are of a tree not yet indexed, and the checks that follow repeat those that
    // last.
    for (const Finding& finding : indexing.findings()) {
      if (indexing.is_error(finding)) report.add(finding);
    }
    throw;
  }
}

Package read_inputs(const std::string& binary, const KernelsOptions& options) {
  Package package =
      read_binary_folder(binary, {.socs = options.socs, .ignored = own_files(options)});
  select_socs(package, options.socs);
  package.skip_if([](const Entry& entry) {
    const Role role = locate(entry.path).role;
    const bool is_needed = (role != Role::other && role != Role::summary) || !entry.problem.empty();
    return is_needed ? "" : "not in the per-op tables";
  });
  if (package.entries.empty() && package.empty_folders.empty()) {
    throw Error(binary, "nothing to pack: looked for <soc>/<op>/*.o and <soc>/bin/<op>/*.o",
                "name the build's op_kernel/binary folder");
  }
  if (entries_in(package.entries, kConfigFolder).empty() &&
      !entries_in(package.entries, kKernelFolder).empty() && options.configs_exist) {
    throw Error(binary, "it has kernels, but no config under config/<soc>/",
                "run `opkg index` first, or leave out -l");
  }
  return package;
}

Strings write_headers(const OpTables& tables, const Manifest& manifest, const Entry* first_file,
                      const std::string& folder, Outputs& outputs) {
  std::vector<const OpTables::value_type*> ops;
  for (const auto& op : tables) ops.push_back(&op);
  Strings paths(ops.size());
  parallel_for(ops.size(), [&](size_t, size_t index) {
    const auto& [type, socs] = *ops[index];
    std::vector<SocRows> rows;
    for (const auto& [soc, entries] : socs) {
      rows.push_back({.soc = soc});
      for (const Entry* entry : entries) {
        rows.back().rows.push_back(table_row(manifest.files.at(entry - first_file)));
      }
    }
    paths[index] = join_path(folder, type + std::string(kHeaderEnding));
    outputs.text(paths[index], op_header(type, rows));
  });
  return paths;
}

void remove_other_headers(const std::string& folder, const Strings& kept, Outputs& outputs) {
  const std::set<std::string_view> wanted(kept.begin(), kept.end());
  for (const std::string& name : list_folder(folder)) {
    const std::string path = join_path(folder, name);
    if (!name.ends_with(kHeaderEnding) || name == "ge_table_op_resource.h" ||
        wanted.contains(path)) {
      continue;
    }
    if (is_file(path) && is_generated(File::open(path).read_at(0, 256))) outputs.remove(path);
  }
}

}  // namespace

JobSummary pack_kernels(const KernelsOptions& options, Report& report) {
  const std::string binary = find_binary_folder(without_final_slash(options.input_folder));
  if (!options.configs_exist) index_each_soc(binary, options, report);
  const Package package = read_inputs(binary, options);
  const Platform platform = choose_platform(options.platform, package, report);
  const std::string archive_path = join_path(options.output_folder, "libkernels.a");
  // The ops-info is read for the checks alone.
  const std::span<const Entry> packed = entries_in(package.entries, kKernelFolder);

  Strings folders = {options.output_folder};
  if (!options.depfile.empty()) folders.push_back(folder_of(options.depfile));
  Outputs outputs(folders);
  Rebuild rebuild(join_path(options.output_folder, ".opkg-kernels.state"),
                  {std::string(platform_name(platform)), archive_path}, package);

  JobSummary summary = summarize(package, platform);
  if (rebuild.is_needed()) {
    ArchiveWriter archive(outputs.file(archive_path),
                          {ArchiveKind::kernels, "", plan_files(packed, kKernelFolder)}, platform);
    PackageChecker checker(package, {.per_op_tables = true}, report);
    for_each_file(package.entries, checker.pass("packing"), [&](const Visit& file) {
      checker.check(file);
      const Digest digest = digest_of(file.bytes);
      rebuild.note_read(file, digest);
      if (is_within(file.entry.path, kKernelFolder)) {
        archive.add(file.worker, &file.entry - packed.data(), file.bytes, digest);
      }
    });
    OpTables tables;
    run_both([&] { checker.finish(); },
             [&] {
               archive.finish();
               tables = collect_op_tables(checker);
             });
    report.stop_on_errors();
    summary.outputs =
        write_headers(tables, archive.manifest(), packed.data(), options.output_folder, outputs);
    summary.outputs.insert(summary.outputs.begin(), archive_path);
  } else {
    summary.outputs = rebuild.replay(report);
  }
  remove_other_headers(options.output_folder, summary.outputs, outputs);
  write_depfile(outputs, options.depfile, summary.outputs, package);
  summary.changed = outputs.commit();
  rebuild.save(outputs, summary.outputs, report);

  summary.vendor.clear();
  summary.files = packed.size();
  for (const Entry& info : entries_in(package.entries, kOpsInfoFolder)) summary.bytes -= info.size;
  summary.rebuild_reason = rebuild.reason();
  return summary;
}

}  // namespace opkg
