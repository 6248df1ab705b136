#pragma once

#include "base/text.h"

namespace opkg {

// A rule that both Make and Ninja read.
std::string render_depfile(std::string_view target, Strings dependencies);

}  // namespace opkg
