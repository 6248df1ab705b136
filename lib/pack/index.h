#pragma once

#include <functional>
#include <vector>

#include "base/text.h"
#include "package/report.h"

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
  Strings outputs;  // the index files
  Strings changed;  // those and the kernel JSONs that this run wrote or removed
};

// Writes the index files and sets each kernel's filePath, for all these SoCs or for none.
// `before_changing` may throw to leave everything as it was.
IndexSummary index_socs(const std::vector<IndexOptions>& socs, Report& report,
                        const std::function<void()>& before_changing = {});

}  // namespace opkg
