#pragma once

#include <memory>
#include <vector>

#include "package/package.h"

// Sources that are unpacked to be read. Each gives at least one package, or throws.
namespace opkg {

std::vector<Package> open_installer(const std::shared_ptr<const File>& file);

// These two hold vendors, or else one installer.
std::vector<Package> open_tar(const std::shared_ptr<const File>& file);
std::vector<Package> open_zip(const std::shared_ptr<const File>& file);

}  // namespace opkg
