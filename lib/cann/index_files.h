#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

// The per-op configs and the summaries, byte for byte as CANN's ascendc_ops_config.py writes them.
namespace opkg {

// One kernel's part of each index file.
struct IndexedKernel {
  std::string op_folder;
  std::string op_type;
  Json config_entry;
  // Both are null for a kernel without a simplifiedKey.
  Json summary_header;
  Json summary_entry;
};

// True if indexing takes this JSON for a kernel's.
bool is_kernel_json(const Json& json);

// `json_path` ends in <op folder>/<name>. Raises a FormatError for a JSON of the wrong shape.
IndexedKernel index_kernel(const Json& kernel, std::string_view soc, std::string_view json_path,
                           int core_type, bool for_summary);

// The text of each op's config, by file name. These take kernels in path order.
std::map<std::string, std::string> render_op_configs(
    const std::vector<const IndexedKernel*>& kernels);
std::string render_summary(const std::vector<const IndexedKernel*>& kernels);

}  // namespace opkg
