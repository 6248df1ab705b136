#pragma once

#include <vector>

#include "package/package.h"
#include "source/read_options.h"

namespace opkg {

// Reads any SRC, telling its kind by content. Gives one package per vendor, and never none.
std::vector<Package> open_source(const std::string& path, const ReadOptions& options = {});

}  // namespace opkg
