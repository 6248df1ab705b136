#include "pack/bundle.h"

#include <deque>

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/host_needs.h"
#include "cann/installer_facts.h"
#include "check/checker.h"
#include "container/installer.h"
#include "container/tar_writer.h"
#include "pack/own_outputs.h"
#include "source/stale_files.h"

namespace opkg {
namespace {

struct OutputFormat {
  bool is_self_extracting;
  const Compression& compression;
};

const Compression& compression_named(const std::string& name) {
  Strings names;
  for (const Compression* const compression : written_compressions()) {
    if (name.empty() || compression->name == name) return *compression;
    names.emplace_back(compression->name);
  }
  throw UsageError("",
                   format("--compress takes one of {}, and not \"{}\"", join(names, ", "), name));
}

OutputFormat output_format(const BundleOptions& options) {
  const Compression& chosen = compression_named(options.compression);
  const std::string name = lower(options.output);
  if (name.ends_with(".run")) return {true, chosen};
  Strings suffixes = {".run"};
  for (const Compression* const compression : written_compressions()) {
    for (const std::string_view suffix : compression->tar_suffixes) {
      suffixes.emplace_back(suffix);
      if (!name.ends_with(suffix)) continue;
      if (options.compression.empty() || compression == &chosen) return {false, *compression};
      throw UsageError(options.output, format("its name says {}, but --compress says {}",
                                              compression->name, chosen.name));
    }
  }
  throw UsageError(options.output,
                   format("the output's name must end in one of {}", join(suffixes, ", ")));
}

Entries files_beside_packages(const Package& package, const InstallerScripts& scripts,
                              bool own_script) {
  Entries files = own_script ? Entries() : scripts.payload_files();
  for (const Entry& file : package.installer_files) {
    // If opkg's install.sh is used, its uninstall.sh must be too, so the source's is left out.
    if (own_script || file.path != "uninstall.sh") files.push_back(file);
  }
  sort_by_path(files);
  return files;
}

// Writes the compressed bytes behind the header. The disk takes them meanwhile, so that the flush
// at the end has little to wait for.
struct PayloadWriter {
  static constexpr uint64_t kStretch = uint64_t{2} << 20;

  const File& file;
  uint64_t start;
  bool is_hashed;
  uint64_t size = 0;
  Sha256 hash;

  void write(Bytes bytes) {
    file.write_at(start + size, bytes);
    if (is_hashed) hash.update(bytes);
    const uint64_t first = (start + size) / kStretch;
    size += bytes.size();
    const uint64_t end = (start + size) / kStretch;
    if (end > first) file.start_sync(first * kStretch, (end - first) * kStretch);
  }
};

// Only the archiving takes one file at a time. Reading, checking and compressing use all cores.
std::vector<PackageSummary> write_payload(std::deque<PackageChecker>& checkers,
                                          const Entries& beside, Report& report,
                                          Compressor compressor) {
  TarWriter tar([&](Bytes bytes) { compressor.write(bytes); });
  for (const Entry& file : beside) tar.add(file.path, file, FileBytes(file));

  std::vector<PackageSummary> summaries;
  for (; !checkers.empty(); checkers.pop_front()) {
    PackageChecker& checker = checkers.front();
    const Package& package = checker.package();
    const std::optional<Platform> platform = host_platform(package);
    const std::string top = join_path("packages/vendors", package.vendor);
    checker.read_files({.step = "compressing", .is_in_order = true}, [&](const Visit& file) {
      tar.add(join_path(top, file.entry.path), file.entry, file.bytes);
    });
    checker.finish();
    summaries.push_back(summarize(checker.operators(), platform));
  }
  report.stop_on_errors();
  tar.finish();
  compressor.finish();
  return summaries;
}

}  // namespace

JobSummary bundle(BundleOptions options, Report& report) {
  const OutputFormat output = output_format(options);
  const bool self_extracting = output.is_self_extracting;
  const std::string_view program = output.compression.name;
  if (!options.staged_by.empty()) refuse_stale_build(options.staged_by, report);
  options.selection.read.ignored = ids_of({options.output});
  const std::vector<Package> packages = select_to_install(options.selection, report);
  for (const Package& package : packages) refuse_overwriting_input(options.output, package);

  std::deque<PackageChecker> checkers;
  std::vector<InstallerFacts> facts;
  for (const Package& package : packages) {
    checkers.emplace_back(package, CheckOptions{.is_enabled = options.check}, report);
    facts.push_back(installer_facts(checkers.back().shared_facts()));
  }
  const InstallerScripts scripts(facts);
  const Package& first = packages.front();
  const bool own_script = own_install_script(first) != nullptr;
  Transaction transaction({folder_of(options.output)}, Worth::data);
  const File& file = transaction.open(options.output, self_extracting);

  const uint64_t header_size =
      self_extracting ? scripts.header(own_script, program, 0, "").size() : 0;
  PayloadWriter payload{file, header_size, self_extracting};
  const std::vector<PackageSummary> vendors =
      write_payload(checkers, files_beside_packages(first, scripts, own_script), report,
                    {output.compression, [&](Bytes bytes) { payload.write(bytes); }});
  if (self_extracting) {
    file.write_at(0, scripts.header(own_script, program, payload.size, payload.hash.finish_hex()));
  }

  return {.contents = vendors.front(),
          .other_vendors = {vendors.begin() + 1, vendors.end()},
          .outputs = {options.output},
          .changed = transaction.commit()};
}

}  // namespace opkg
