#include "cann/chips.h"

#include <fnmatch.h>

#include <array>

namespace opkg {
namespace {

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

}  // namespace

std::string soc_of_chip(std::string_view chip) {
  std::string name = lower(chip);
  if (!name.empty() && is_digit(name.front())) name.insert(0, "ascend");
  for (const auto& [pattern, soc] : kChips) {
    if (fnmatch(pattern, name.c_str(), 0) == 0) return soc;
  }
  return name;
}

Strings known_socs() {
  Strings socs = {"ascend610lite"};  // no chip is known for it
  for (const auto& [pattern, soc] : kChips) socs.emplace_back(soc);
  sort_unique(socs);
  return socs;
}

}  // namespace opkg
