#include "check/edits.h"

#include <atomic>

#include "base/parallel.h"

namespace opkg {
namespace {

template <typename Facts>
std::optional<Facts> facts_that_count(const PackageChecker& checker, const Entry& entry) {
  const auto* const facts = checker.facts_of<Facts>(entry);
  if (facts == nullptr) return std::nullopt;
  Facts copy = *facts;
  // Unless hashes are compared, it matters only whether there is one.
  if (!checker.options().sha256 && !copy.sha256.empty()) copy.sha256 = "any";
  return copy;
}

template <typename Facts>
bool are_same(const PackageChecker& before, const PackageChecker& now, const Entry& entry) {
  return facts_that_count<Facts>(before, entry) == facts_that_count<Facts>(now, entry);
}

}  // namespace

bool edits_keep_findings(const Package& package, const CheckOptions& options,
                         const std::vector<size_t>& edited, const EarlierVersion& earlier) {
  const auto has_comparable_facts = [&](size_t index) {
    const Role role = locate(package.entries[index].path).role;
    return role == Role::kernel_object || role == Role::kernel_json || role == Role::kernel_source;
  };
  // A library's second copies are compared by their bytes.
  if (!package.table_files.empty() || !std::ranges::all_of(edited, has_comparable_facts)) {
    return false;
  }

  Report report(Report::Purpose::writing);
  std::unique_ptr<PackageChecker> before;
  std::unique_ptr<PackageChecker> now;
  run_both([&] { before = std::make_unique<PackageChecker>(package, options, report); },
           [&] { now = std::make_unique<PackageChecker>(package, options, report); });
  Pass pass{.step = "comparing",
            .wanted = [&](size_t index) { return std::ranges::binary_search(edited, index); }};
  now->read_files(pass);
  pass.recall = earlier;
  std::atomic<bool> has_all{true};
  before->read_files(pass, [&](const Visit& file) {
    if (!file.was_recalled) has_all = false;
  });

  return has_all && report.findings().empty() && std::ranges::all_of(edited, [&](size_t index) {
           const Entry& entry = package.entries[index];
           return are_same<KernelJson>(*before, *now, entry) &&
                  are_same<BinaryFacts>(*before, *now, entry);
         });
}

}  // namespace opkg
