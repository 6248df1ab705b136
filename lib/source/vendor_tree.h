#pragma once

#include <vector>

#include "package/package.h"
#include "package/scan.h"
#include "source/read_options.h"

namespace opkg {

bool is_vendor_folder(const std::string& folder);

Package read_vendor_folder(const std::string& folder, const ReadOptions& options);

// The vendors of a vendor's own folder, of vendors/, of the folder above that, or of an unpacked
// installer. None if `root` is none of these.
std::vector<Package> read_vendor_trees(const std::string& root, const ReadOptions& options);

// The same for the contents of an archive.
std::vector<Package> vendors_in_archive(Scan contents, const Traits& traits,
                                        const std::string& source);

}  // namespace opkg
