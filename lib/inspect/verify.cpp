#include "inspect/verify.h"

#include "base/error.h"
#include "base/path.h"
#include "cann/contents.h"
#include "cann/host_needs.h"
#include "cann/layout.h"
#include "check/checker.h"
#include "host/toolkit_fit.h"

namespace opkg {
namespace {

bool is_part_of_a_package(const Entry& entry) {
  return locate(entry.path).role != Role::other || reason_not_embedded(entry).empty() ||
         is_within(entry.path, "op_impl/cpu");
}

// A required op is asked of the first vendor that has it, or else of the first of all.
std::vector<Strings> share_out(Strings ops, const std::vector<Package>& packages) {
  std::vector<Strings> shares(packages.size());
  for (size_t index = 0; packages.size() > 1 && index < packages.size() && !ops.empty(); ++index) {
    const Operators operators = Operators::outline(packages[index]);
    const auto own = std::ranges::partition(
        ops, [&](const std::string& op) { return operators.find_by_op_or_api(op) == nullptr; });
    shares[index].assign(own.begin(), own.end());
    ops.erase(own.begin(), own.end());
  }
  append(shares.front(), std::move(ops));
  return shares;
}

}  // namespace

std::vector<PackageSummary> verify(const std::vector<Package>& packages,
                                   const VerifyOptions& options, Report& report) {
  const std::optional<Toolkit> toolkit =
      options.toolkit.empty() ? std::nullopt : find_toolkit(options.toolkit).chosen;
  const std::vector<Strings> required_ops = share_out(options.required_ops, packages);
  std::vector<Operators> checked;
  std::vector<PackageSummary> summaries;
  for (const Package& package : packages) {
    if (!package.traits.is_loose && std::ranges::none_of(package.entries, is_part_of_a_package)) {
      throw Error(package.source, "it holds no kernel and no other file of a package");
    }
    checked.push_back(check_package(package,
                                    {.sha256 = true,
                                     .platform = options.platform,
                                     .glibc = options.glibc,
                                     .required_socs = options.required_socs,
                                     .required_ops = required_ops[checked.size()]},
                                    report));
    summaries.push_back(summarize(checked.back(), host_platform(package)));
  }
  if (toolkit) check_against_toolkit(checked, *toolkit, report);
  return summaries;
}

}  // namespace opkg
