#pragma once

#include <vector>

#include "output/transaction.h"
#include "package/report.h"
#include "package/scan.h"

namespace opkg {

enum class OpRange : uint8_t { all, normal, relocatable };

struct IndexOptions {
  std::string folder;
  std::string soc;
  std::string output_folder;
  OpRange range = OpRange::all;
  bool write_summaries = true;
  bool skip_empty_ops = false;
  // Every config there is this SoC's, so that of a removed op may go.
  bool owns_output_folder = false;
};

struct IndexSummary {
  uint64_t kernels = 0;
  Strings outputs;                   // the index files
  std::vector<ChangedPath> changed;  // those and the kernel JSONs that this run wrote or removed
};

// Writes one SoC's index files, and sets each kernel's filePath.
IndexSummary index_soc(const IndexOptions& options, Report& report);

// The same as a part of a larger transaction, which has locked both folders. It adds what will
// change to `overlay`, so that the job can go on as if that were done.
void plan_index(const IndexOptions& options, Transaction& transaction, Overlay& overlay,
                Report& report);

}  // namespace opkg
