#pragma once

#include <variant>

#include "cann/metadata.h"
#include "package/package.h"
#include "package/pass.h"

namespace opkg {

struct CheckOptions {
  // False for --no-check: only files that cannot be read are reported.
  bool is_enabled = true;
  bool sha256 = false;
  // For libkernels.a: check what the per-op tables need, and not the rest of a vendor tree.
  bool per_op_tables = false;
  // The CPU that the package is meant for, if the caller knows.
  std::optional<Platform> platform;
  Strings required_socs;
  Strings required_ops;
};

struct BinaryFacts {
  std::string sha256;
  uint16_t machine = 0;
};

// What was learned from one file; nothing for an unreadable or invalid one, which was reported
// once and raises no further findings.
using FileFacts = std::variant<std::monostate, KernelJson, KernelList, OpsInfo, BinaryFacts>;

// The one pass of a job, and the checks that ride on it. Each file is read once: its bytes are
// checked, boiled down to a few facts, and handed to the job's writers. finish() then compares the
// facts across files. Problems become findings, so that one run shows them all.
class PackageChecker {
 public:
  PackageChecker(const Package& package, CheckOptions options, Report& report);

  void read_files(Pass pass, const std::function<void(const Visit&)>& write = {});
  void finish() const;

  template <typename Facts>
  const Facts* facts_of(const Entry& entry) const {
    return std::get_if<Facts>(&facts_[&entry - package_.entries.data()]);
  }

  const Package& package() const { return package_; }
  const CheckOptions& options() const { return options_; }
  Report& report() const { return report_; }

 private:
  void check(const Visit& file);
  FileFacts examine(const Entry& entry, Bytes bytes) const;

  const Package& package_;
  CheckOptions options_;
  Report& report_;
  std::vector<FileFacts> facts_;
};

// A pass and its checks, for a job that writes nothing.
void check_package(const Package& package, CheckOptions options, Report& report);

}  // namespace opkg
