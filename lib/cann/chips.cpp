#include "cann/chips.h"

#include <fnmatch.h>

#include <array>

#include "base/text.h"

namespace opkg {

std::string soc_of_chip(std::string_view chip) {
  // The first generation's chip Ascend910B is an ascend910, but that word also names a SoC.
  constexpr std::array<std::pair<const char*, const char*>, 9> kChips = {{
      {"ascend910a", "ascend910"},
      {"ascend910pro[ab]", "ascend910"},
      {"ascend910premiuma", "ascend910"},
      {"ascend910b[0-9]*", "ascend910b"},
      {"ascend910_93[0-9]*", "ascend910_93"},
      {"ascend910_95[0-9]*", "ascend910_95"},
      {"ascend310p[0-9]*", "ascend310p"},
      {"ascend310b[0-9]*", "ascend310b"},
      {"ascend950[a-z][a-z]_[0-9]*", "ascend950"},
  }};
  std::string name = lower(chip);
  for (const auto& [pattern, soc] : kChips) {
    if (fnmatch(pattern, name.c_str(), 0) == 0) return soc;
  }
  return name;
}

}  // namespace opkg
