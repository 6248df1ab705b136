#pragma once

#include <optional>

#include "package/package.h"
#include "source/read_options.h"

namespace opkg {

// Maps an operator project's CMake binary folder to its vendor tree. Nothing if `root` neither
// is nor holds one.
std::optional<Package> read_build_tree(const std::string& root, const ReadOptions& options);

// The <k>/binary that `path` is, or that the build tree `path` holds.
std::string find_binary_folder(const std::string& path);

// The kernels, configs and ops-info of <k>/binary alone.
Package read_binary_folder(const std::string& folder, const ReadOptions& options);

}  // namespace opkg
