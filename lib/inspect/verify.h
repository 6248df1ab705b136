#pragma once

#include "cann/summary.h"

namespace opkg {

struct VerifyOptions {
  Strings required_socs;
  Strings required_ops;
  std::optional<Platform> platform;
  // Each is empty for no such check.
  std::string glibc;
  std::string toolkit;
};

// Runs every check on each vendor, and gives a summary of each.
std::vector<PackageSummary> verify(const std::vector<Package>& packages,
                                   const VerifyOptions& options, Report& report);

}  // namespace opkg
