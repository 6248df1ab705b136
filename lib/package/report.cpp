#include "package/report.h"

#include <algorithm>
#include <tuple>

#include "base/path.h"

namespace opkg {

void Report::add(const Rule& rule, Place place, std::string message, std::string_view fix) {
  add({.id = std::string(rule.id),
       .severity = rule.severity,
       .file = std::string(place.file),
       .path = std::string(place.path),
       .message = std::move(message),
       .effect = std::string(rule.effect),
       .fix = std::string(fix.empty() ? rule.fix : fix)});
}

void Report::add(Finding finding) {
  const std::scoped_lock lock(mutex_);
  findings_.push_back(std::move(finding));
}

void Report::allow(std::string_view id, const std::string& glob) {
  const std::scoped_lock lock(mutex_);
  for (Finding& finding : findings_) {
    if (finding.id != id) continue;
    if (glob.empty() || matches_glob(glob, finding.path) || matches_glob(glob, finding.file)) {
      finding.allowed = true;
    }
  }
}

bool Report::is_error(const Finding& finding) const {
  return finding.severity >= (purpose_ == Purpose::gate ? Severity::error : Severity::fatal);
}

size_t Report::error_count() const {
  return std::ranges::count_if(
      findings(), [&](const Finding& finding) { return !finding.allowed && is_error(finding); });
}

size_t Report::warning_count() const {
  return std::ranges::count_if(
      findings(), [&](const Finding& finding) { return !finding.allowed && !is_error(finding); });
}

void Report::stop_on_errors() const {
  if (error_count() > 0) throw Refused();
}

std::vector<Finding> Report::findings() const {
  const std::scoped_lock lock(mutex_);
  // Errors come last, where a terminal leaves them in view.
  const auto key = [](const Finding& finding) {
    return std::tie(finding.severity, finding.file, finding.id, finding.message);
  };
  std::vector<Finding> sorted = findings_;
  std::ranges::sort(sorted, {}, key);
  sorted.erase(std::ranges::unique(sorted, {}, key).begin(), sorted.end());
  return sorted;
}

}  // namespace opkg
