#pragma once

#include <functional>

#include "check/checker.h"
#include "pack/job_summary.h"
#include "pack/link_options.h"
#include "pack/own_outputs.h"
#include "pack/table_sources.h"

// The flow that `pack` and `kernels` share. They differ in what they select, and in the tables
// that they render.
namespace opkg {

struct Embedding {
  ArchiveKind kind;
  Platform platform;
  LinkOptions link;
  // The package's folder whose files go into the archive. The rest is read for the checks alone.
  std::string_view folder;
  std::string archive;
  std::string state;
  std::string staged_folder;  // empty for none
  std::string sources_stamp;  // empty for none
  Depfile depfile;
  CheckOptions checks;
  // Whatever else the outputs or the findings depend on.
  Strings settings;
  // One of the two is set: tables that follow from the paths, or a way to find them in the files'
  // facts. The checks have seen every file by then, but may yet fail.
  std::vector<TableSources> fixed_tables;
  std::function<std::vector<TableSources>(const PackageChecker&)> find_tables;
  // Called with all the outputs in every run, also one that has nothing to write.
  std::function<void(const Strings&)> remove_stale;
};

JobSummary embed(const Package& package, const Embedding& job, Transaction& transaction,
                 Report& report);

// The requested CPU or this machine's, unless the package's SoC allows only one.
Platform choose_platform(std::optional<Platform> requested, const Package& package, Report& report);

}  // namespace opkg
