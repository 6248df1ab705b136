#pragma once

#include "command.h"
#include "pack/link_options.h"

// What `pack` and `kernels` are told about the build that links their archives.
namespace opkg {

inline constexpr Flag kGroupedFlag{"grouped", '\0', "",
                                   "Put many files in each object, so that an edit only relinks"};
inline constexpr Flag kTouchFlag{"touch", '\0', "",
                                 "Renew the C++ of edited files, for a build that links with -l"};

inline LinkOptions link_value(const Arguments& arguments) {
  return {.grouped = arguments.has(kGroupedFlag), .touch = arguments.has(kTouchFlag)};
}

}  // namespace opkg
