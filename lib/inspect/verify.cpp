#include "inspect/verify.h"

#include "base/error.h"
#include "base/path.h"
#include "cann/inventory.h"
#include "cann/layout.h"
#include "check/checker.h"
#include "source/filters.h"

namespace opkg {
namespace {

bool is_part_of_a_package(const Entry& entry) {
  return locate(entry.path).role != Role::other || reason_not_embedded(entry).empty() ||
         is_within(entry.path, "op_impl/cpu");
}

}  // namespace

std::vector<PackageSummary> verify(const std::vector<Package>& packages,
                                   const VerifyOptions& options, Report& report) {
  // A required op is asked of the vendor that has it, or else of the first.
  std::vector<Strings> required_ops(packages.size());
  for (const std::string& op : options.required_ops) {
    const auto has_op = [&](const Package& package) {
      return Inventory(package).find(op) != nullptr;
    };
    const auto owner =
        packages.size() == 1 ? packages.end() : std::ranges::find_if(packages, has_op);
    required_ops[owner == packages.end() ? 0 : owner - packages.begin()].push_back(op);
  }

  std::vector<PackageSummary> summaries;
  for (size_t index = 0; index < packages.size(); ++index) {
    const Package& package = packages[index];
    if (!package.traits.is_loose && std::ranges::none_of(package.entries, is_part_of_a_package)) {
      throw Error(package.source, "it holds no kernel and no other file of a package");
    }
    check_package(package,
                  {.sha256 = true,
                   .platform = options.platform,
                   .required_socs = options.required_socs,
                   .required_ops = required_ops[index]},
                  report);
    summaries.push_back(summarize(package, host_platform(package)));
  }
  return summaries;
}

}  // namespace opkg
