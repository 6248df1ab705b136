#pragma once

#include "package/package.h"
#include "source/read_options.h"
#include "source/tree_files.h"

namespace opkg {

// Fills a package, which has its vendor's name, from the places that layout_table.cpp lists.
void read_known_layout(Package& package, const TreeFiles& files, const std::string& top,
                       const std::string& kernel_folder, const ReadOptions& options);

// Makes liboptiling.so anew, as a link to the tiling library of a settled package. The build's own
// link dangles until it is installed, and copies of a tree often lose it.
void link_tiling_library(Package& package);

}  // namespace opkg
