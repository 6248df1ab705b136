#pragma once

#include "cann/facts.h"
#include "container/installer.h"

namespace opkg {

// The op types that a package declares, or else those of its kernels: sorted, and with `_` for
// each byte that no identifier has. The shell installer finds the same in a vendor's folder.
Strings op_types_to_install(const Package& package);

// It adds what it learns to `known`.
InstallerFacts installer_facts(const std::shared_ptr<PackageFacts>& known);
std::vector<InstallerFacts> installer_facts(const std::vector<Package>& packages);

}  // namespace opkg
