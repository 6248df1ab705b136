#include "cann/summary.h"

#include "cann/inventory.h"

namespace opkg {

PackageSummary summarize(const Package& package, std::optional<Platform> platform) {
  const Inventory inventory = Inventory::with_declared_ops(package);
  PackageSummary summary{.vendor = package.vendor,
                         .traits = package.traits,
                         .platform = platform,
                         .socs = {inventory.socs().begin(), inventory.socs().end()},
                         .kernels = inventory.kernel_count(),
                         .files = package.entries.size(),
                         .bytes = total_size(package.entries),
                         .skipped = package.skipped};
  for (const auto& [type, op] : inventory.ops()) summary.ops.push_back(type);
  for (auto& [reason, origins] : summary.skipped) {
    sort_unique(origins);
  }
  return summary;
}

}  // namespace opkg
