#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "package/report.h"

namespace opkg {

extern const Rule kFolderUnreadable;

// A place where the runtime looks for ops.
struct SearchPlace {
  std::string path;
  std::string via;     // the setting that leads there
  std::string reason;  // the same for a person, with its position
};

// The vendor folders of ASCEND_CUSTOM_OPP_PATH, then those of load_priority under `opp_folder`.
// Reports the entries that lead nowhere, and the vendors that no entry leads to.
std::vector<SearchPlace> vendor_search_order(const std::string& opp_folder, Report& report);

}  // namespace opkg
