#pragma once

#include <string>
#include <vector>

#include "base/json.h"

// The per-op configs and the summaries, byte for byte as CANN's ascendc_ops_config.py writes them.
namespace opkg {

// One kernel's part of each index file.
struct IndexedKernel {
  std::string op_folder;
  std::string op_type;
  // These are text, which takes far less memory than a tree. A kernel without a simplifiedKey has
  // no entry in the summary.
  std::string config_entry;
  std::string summary_entry;
  // The config leaves an empty list of attributes out, and the summary does not.
  bool lists_attributes = false;
};

// True if indexing takes this JSON for a kernel's.
bool is_kernel_json(const Json& json);

// `json_path` ends in <op folder>/<name>. Raises a FormatError for a JSON of the wrong shape.
IndexedKernel index_kernel(const Json& kernel, std::string_view soc, std::string_view json_path,
                           int core_type, bool for_summary);

// These take kernels in path order. A config takes those of one op folder.
std::string render_op_config(const std::vector<const IndexedKernel*>& kernels);
std::string render_summary(const std::vector<const IndexedKernel*>& kernels);

}  // namespace opkg
