#pragma once

#include <optional>

#include "package/package.h"

namespace opkg {

// What a job that writes a package has to tell.
struct JobSummary {
  std::string vendor;
  Traits traits;
  std::optional<Platform> platform;
  Strings socs;
  Strings ops;
  uint64_t kernels = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::map<std::string, Strings> skipped;

  Strings outputs;
  Strings changed;             // written or removed by this run
  std::string rebuild_reason;  // empty if everything was up to date
};

JobSummary summarize(const Package& package, std::optional<Platform> platform);

}  // namespace opkg
