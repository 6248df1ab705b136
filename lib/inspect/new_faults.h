#pragma once

#include "inspect/interface_diff.h"

namespace opkg {

// An op that is damaged is as lost as one that was removed. So each error of `verify` that only
// `after` has is a break, unless it lies in an op or a SoC that is new.
std::vector<InterfaceChange> new_faults(const std::vector<Package>& before,
                                        const std::vector<Package>& after);

}  // namespace opkg
