#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace opkg {

// The SoC folder in which the runtime looks on a chip such as Ascend910B3, in any letter case. A
// SoC's own name gives itself, and so does a name that is not known; both in lower case.
std::string soc_of_chip(std::string_view chip);

// For completion. New SoCs keep coming, so no other name is refused.
Strings known_socs();

}  // namespace opkg
