#include "inspect/verify.h"

#include "base/error.h"
#include "base/path.h"
#include "cann/chips.h"
#include "cann/contents.h"
#include "cann/host_needs.h"
#include "cann/layout.h"
#include "check/wheel.h"
#include "toolkit/fit.h"

namespace opkg {
namespace {

bool is_part_of_a_package(const Entry& entry) {
  return locate(entry.path).role != Role::other || reason_not_embedded(entry).empty() ||
         is_within(entry.path, "op_impl/cpu");
}

struct Share {
  Strings ops;
  bool needs_socs = false;
};

// A source may hold several vendors, and only one of them needs to have each required op. This
// assigns each op to the vendor that has it for the most required SoCs, or to the first vendor if
// none has it. An AICPU op runs on every SoC, so it does not oblige its vendor to have kernels.
std::vector<Share> share_out(const VerifyOptions& options, const std::vector<Package>& packages) {
  struct Choice {
    size_t package = 0;
    ptrdiff_t socs = -1;
    bool is_aicpu = false;
  };
  const Strings& ops = options.required_ops;
  std::vector<Choice> choices(ops.size());
  for (size_t index = 0; packages.size() > 1 && index < packages.size() && !ops.empty(); ++index) {
    const Operators operators = Operators::outline(packages[index]);
    for (size_t at = 0; at < ops.size(); ++at) {
      const Operator* const op = operators.find_by_op_or_api(ops[at]);
      if (op == nullptr) continue;
      const bool is_aicpu = op->aicpu != nullptr;
      const ptrdiff_t socs = std::ranges::count_if(
          options.required_socs,
          [&](const std::string& soc) { return is_aicpu || op->has_kernels_on(soc_of_chip(soc)); });
      if (socs > choices[at].socs) choices[at] = {index, socs, is_aicpu};
    }
  }
  std::vector<Share> shares(packages.size(), {.needs_socs = ops.empty()});
  for (size_t at = 0; at < ops.size(); ++at) {
    Share& share = shares[choices[at].package];
    share.ops.push_back(ops[at]);
    share.needs_socs = share.needs_socs || !choices[at].is_aicpu;
  }
  return shares;
}

}  // namespace

std::vector<PackageSummary> verify(const std::vector<Package>& packages,
                                   const VerifyOptions& options, Report& report) {
  const std::optional<Toolkit> toolkit =
      options.toolkit.empty() ? std::nullopt : find_toolkit(options.toolkit).chosen;
  const std::vector<Share> shares = share_out(options, packages);
  std::vector<Operators> checked;
  std::vector<PackageSummary> summaries;
  for (const Package& package : packages) {
    if (package.traits.is_vendor() && std::ranges::none_of(package.entries, is_part_of_a_package)) {
      throw Error(package.source, "it holds no kernel and no other file of a package");
    }
    const auto& [ops, needs_socs] = shares[checked.size()];
    checked.push_back(
        check_package(package,
                      {.may_ship = package.vendor != kBuiltInVendor,
                       .platform = options.platform,
                       .glibc = options.glibc,
                       .required_socs = needs_socs ? options.required_socs : Strings(),
                       .required_ops = ops},
                      report));
    summaries.push_back(summarize(checked.back(), host_platform(package)));
  }
  check_wheel(packages, checked, {.platform = options.platform, .glibc = options.glibc}, report);
  if (toolkit) check_against_toolkit(checked, *toolkit, report);
  return summaries;
}

}  // namespace opkg
