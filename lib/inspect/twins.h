#pragma once

#include <optional>
#include <vector>

#include "package/package.h"

namespace opkg {

// For each old vendor, the index of the new one that succeeds it.
using Twins = std::vector<std::optional<size_t>>;

// Twins have one name. Among several vendors of a name, the most alike are paired first.
Twins pair_up(const std::vector<Package>& before, const std::vector<Package>& after);

}  // namespace opkg
