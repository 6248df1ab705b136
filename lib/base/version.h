#pragma once

#include <string_view>

namespace opkg {

inline constexpr std::string_view kVersion = OPKG_VERSION;

}  // namespace opkg
