#pragma once

#include "package/package.h"

namespace opkg {

struct ExtractSummary {
  Strings folders;  // one per vendor
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t removed = 0;  // files of an earlier copy that the package does not have
};

// Makes each <folder>/<vendor> hold exactly the package's files.
ExtractSummary extract(const std::vector<Package>& packages, const std::string& folder);

// Writes one section of each kernel raw, as <folder>/<vendor>/<the kernel's path><section>.
ExtractSummary extract_section(const std::vector<Package>& packages, const std::string& folder,
                               const std::string& section);

}  // namespace opkg
