#include "package/report.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "base/path.h"

namespace opkg {
namespace {

std::map<std::string_view, const Rule*>& declared_rules() {
  static std::map<std::string_view, const Rule*> rules;
  return rules;
}

}  // namespace

Rule::Rule(std::string_view its_id, Severity its_severity, std::string_view its_effect,
           std::string_view its_fix)
    : id(its_id), severity(its_severity), effect(its_effect), fix(its_fix) {
  if (!declared_rules().emplace(id, this).second) throw std::logic_error("two rules share an id");
}

Rule Rule::at(Severity other) const {
  Rule copy = *this;
  copy.severity = other;
  return copy;
}

const std::map<std::string_view, const Rule*>& all_rules() { return declared_rules(); }

Finding Report::finding(const Rule& rule, Place place, std::string message, std::string_view fix) {
  return {.id = std::string(rule.id),
          .severity = rule.severity,
          .file = std::string(place.file),
          .path = std::string(place.path),
          .message = std::move(message),
          .effect = std::string(rule.effect),
          .fix = std::string(fix.empty() ? rule.fix : fix)};
}

void Report::add(const Rule& rule, Place place, std::string message, std::string_view fix) {
  add(finding(rule, place, std::move(message), fix));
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
