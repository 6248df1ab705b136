#pragma once

#include <optional>

#include "package/package.h"

namespace opkg {

// The kernels and their sidecars at any depth under a folder such as kernel_meta, or the one
// kernel that a file belongs to. Nothing if there is none.
std::optional<Package> read_loose_kernels(const std::string& path);

}  // namespace opkg
