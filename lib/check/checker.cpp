#include "check/checker.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cann/contents.h"
#include "cann/layout.h"

namespace opkg {

const Rule kUnreadableFile{"unreadable-file", Severity::fatal, "the package would lack this file",
                           "repair or remove it, or leave it out with --exclude"};

namespace {

template <typename Kind>
std::vector<const Kind*>& declared() {
  static std::vector<const Kind*> checks;
  return checks;
}

bool applies(Check::For scope, const PackageChecker& checker) {
  using enum Check::For;
  if (scope == leaks) return checker.options().may_ship;
  if (!checker.options().is_enabled) return false;
  if (!checker.package().traits.is_vendor()) return scope == everything;
  if (checker.options().per_op_tables) return scope <= kernels;
  return scope <= vendors || checker.package().vendor != kBuiltInVendor;
}

}  // namespace

Check::Check(For its_scope, void (*its_run)(const PackageChecker&))
    : scope(its_scope), run(its_run) {
  declared<Check>().push_back(this);
}

FileCheck::FileCheck(Check::For its_scope, void (*its_run)(const PackageChecker&, const Visit&))
    : scope(its_scope), run(its_run) {
  declared<FileCheck>().push_back(this);
}

PackageChecker::PackageChecker(const Package& package, CheckOptions options, Report& report)
    : package_(package),
      options_(std::move(options)),
      report_(report),
      facts_(std::make_shared<PackageFacts>(package)) {}

void PackageChecker::read_files(Pass pass, const std::function<void(const Visit&)>& write) {
  pass.on_unreadable = [this](const Entry& entry, const std::string& cause) {
    report_.add(kUnreadableFile, entry.place(), cause);
  };
  pass.prepare = [this](const Visit& file) { check(file); };
  for_each_file(package_.entries, pass, [&](const Visit& file) {
    if (write) write(file);
  });
  for (Finding& finding : report_.findings()) faulted_files_.insert(std::move(finding.file));
}

const Operators& PackageChecker::operators() const {
  const std::scoped_lock lock(joining_);
  if (!operators_) operators_ = std::make_unique<Operators>(facts_);
  return *operators_;
}

Operators PackageChecker::take_operators() && {
  operators();
  return std::move(*operators_);
}

void PackageChecker::check(const Visit& file) {
  if (options_.is_enabled) facts_->learn(file.entry, file.bytes);
  for (const FileCheck* const each : declared<FileCheck>()) {
    if (applies(each->scope, *this)) each->run(*this, file);
  }
}

void PackageChecker::finish() {
  if (options_.is_enabled) {
    for (const Finding& finding : package_.findings) report_.add(finding);
  }
  const std::vector<const Check*>& checks = declared<Check>();
  parallel_for(checks.size(), [&](size_t, size_t index) {
    if (applies(checks[index]->scope, *this)) checks[index]->run(*this);
  });
}

Operators check_package(const Package& package, CheckOptions options, Report& report) {
  PackageChecker checker(package, std::move(options), report);
  checker.read_files({.step = "checking"});
  checker.finish();
  return std::move(checker).take_operators();
}

}  // namespace opkg
