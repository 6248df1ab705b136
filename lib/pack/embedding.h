#pragma once

#include <functional>

#include "check/checker.h"
#include "codegen/tables.h"
#include "elfembed/archive_writer.h"
#include "pack/job_summary.h"
#include "pack/own_outputs.h"

// The flow that `pack` and `kernels` share. They differ in what they select, and in the tables
// that they render.
namespace opkg {

struct Embedding {
  ArchiveKind kind;
  Platform platform;
  // The package's folder whose files go into the archive. The rest is read for the checks alone.
  std::string_view folder;
  std::string archive;
  std::string state;
  std::string staged_folder;  // empty for none
  Depfile depfile;
  CheckOptions checks;
  // Whatever else the outputs or the findings depend on.
  Strings settings;
  // Writes the C++ that refers to the archive's members, and returns its paths. The checks have
  // seen every file by then, but may yet fail.
  std::function<Strings(const ArchiveWriter&, const PackageChecker&)> write_tables;
  // Called with all the outputs in every run, also one that has nothing to write.
  std::function<void(const Strings&)> remove_stale;
};

JobSummary embed(const Package& package, const Embedding& job, Transaction& transaction,
                 Report& report);

// The requested CPU or this machine's, unless the package's SoC allows only one.
Platform choose_platform(std::optional<Platform> requested, const Package& package, Report& report);

TableRow table_row(const ManifestFile& file);

}  // namespace opkg
