#include "pack/bundle.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/inventory.h"
#include "check/checker.h"
#include "container/installer.h"
#include "container/tar_writer.h"
#include "pack/own_outputs.h"
#include "source/filters.h"

namespace opkg {
namespace {

bool is_self_extracting(const std::string& output) {
  const std::string name = lower(output);
  if (name.ends_with(".run")) return true;
  if (name.ends_with(".tar.gz") || name.ends_with(".tgz")) return false;
  throw UsageError(output, "the output's name must end in .run, .tar.gz or .tgz");
}

Entries files_beside_packages(const Package& package, const InstallerScripts& scripts,
                              bool own_script) {
  Entries files = own_script ? Entries() : scripts.payload_files();
  for (const Entry& file : package.installer_files) {
    if (!is_litter(file.path)) files.push_back(file);
  }
  sort_by_path(files);
  return files;
}

// This thread reads, checks and archives in order, while the others compress.
void write_payload(const Package& package, const Entries& beside, bool check, Report& report,
                   ByteSink sink) {
  GzipWriter gzip(std::move(sink));
  TarWriter tar([&](Bytes bytes) { gzip.write(bytes); });
  EntryReader reader;
  for (const Entry& file : beside) tar.add(file.path, file, reader.read(file));

  const std::string top = join_path("packages/vendors", package.vendor);
  PackageChecker checker(package, {.is_enabled = check}, report);
  checker.read_files({.step = "compressing", .is_in_order = true}, [&](const Visit& file) {
    tar.add(join_path(top, file.entry.path), file.entry, file.bytes);
  });
  checker.finish();
  report.stop_on_errors();
  tar.finish();
  gzip.finish();
}

}  // namespace

JobSummary bundle(BundleOptions options, Report& report) {
  const bool self_extracting = is_self_extracting(options.output);
  options.selection.read.ignored = ids_of({options.output});
  const Package package = select_package(options.selection, Purpose::installing, report);
  refuse_overwriting_input(options.output, package);

  const std::optional<Platform> platform = host_platform(package);
  const InstallerScripts scripts(package.vendor, platform);
  const bool own_script = own_install_script(package) != nullptr;
  Transaction transaction({folder_of(options.output)}, Transaction::Flush::yes);
  const File& file = transaction.open(options.output, self_extracting);

  const uint64_t header_size =
      self_extracting ? scripts.header(own_script, "gzip", 0, "").size() : 0;
  uint64_t payload_size = 0;
  Sha256 hash;
  write_payload(package, files_beside_packages(package, scripts, own_script), options.check, report,
                [&](Bytes bytes) {
                  file.write_at(header_size + payload_size, bytes);
                  payload_size += bytes.size();
                  if (self_extracting) hash.update(bytes);
                });
  if (self_extracting) {
    file.write_at(0, scripts.header(own_script, "gzip", payload_size, hash.finish_hex()));
  }

  return {.contents = summarize(package, platform),
          .outputs = {options.output},
          .changed = transaction.commit()};
}

}  // namespace opkg
