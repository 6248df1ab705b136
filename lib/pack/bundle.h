#pragma once

#include "pack/job_summary.h"
#include "source/selection.h"

namespace opkg {

struct BundleOptions {
  Selection selection;
  std::string output;  // ends in .run, .tar.gz or .tgz
  bool check = true;
};

// Writes a self-extracting installer, or its payload alone.
JobSummary bundle(BundleOptions options, Report& report);

}  // namespace opkg
