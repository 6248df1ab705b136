#pragma once

#include <optional>

#include "cann/operators.h"

namespace opkg {

// What a package holds, in a few figures.
struct PackageSummary {
  std::string vendor;
  Traits traits;
  std::optional<Platform> platform;
  Strings socs;
  Strings ops;
  uint64_t kernels = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::map<std::string, Strings> skipped;
  std::string unread;
};

PackageSummary summarize(const Operators& operators, std::optional<Platform> platform);

}  // namespace opkg
