#pragma once

#include "cann/inventory.h"
#include "package/package.h"

namespace opkg {

struct PackageListing {
  const Package& package;
  std::optional<Platform> platform;
  std::string compiler_version;
  Inventory inventory;
};

inline PackageListing list_package(const Package& package) {
  return {package, host_platform(package), compiler_version(package),
          Inventory::with_declared_ops(package)};
}

}  // namespace opkg
