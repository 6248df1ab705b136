#pragma once

#include "cann/operators.h"
#include "package/pass.h"

namespace opkg {

struct CheckOptions {
  // False for --no-check: only files that cannot be read or must not ship are reported.
  bool is_enabled = true;
  // False where the question is only whether it works, and not whether it may be handed on.
  bool may_ship = true;
  // For libkernels.a: check what the per-op tables need, and not the rest of a vendor tree.
  bool per_op_tables = false;
  // The CPU that the package is meant for, if the caller knows.
  std::optional<Platform> platform;
  // The newest that the host libraries may need; empty for any.
  std::string glibc;
  Strings required_socs;
  Strings required_ops;
};

// Runs the checks on one package, in the same pass in which a job reads it. Each file is read once:
// its bytes are boiled down to a few facts, shown to each FileCheck, and handed to the job's
// writers. The facts are then joined into operators, and finish() runs each Check on those.
// Problems become findings, so that one run shows them all.
class PackageChecker {
 public:
  PackageChecker(const Package& package, CheckOptions options, Report& report);

  void read_files(Pass pass, const std::function<void(const Visit&)>& write = {});
  void finish();
  // After read_files(), from any thread. The first call joins the facts.
  const Operators& operators() const;
  Operators take_operators() &&;

  // Whether the pass found fault with this file.
  bool gave_finding(const Entry& entry) const { return faulted_files_.contains(entry.origin); }

  const PackageFacts& facts() const { return *facts_; }
  // For a job that adds to them: facts that it has kept, or that it needs before its pass.
  const std::shared_ptr<PackageFacts>& shared_facts() { return facts_; }
  template <typename Facts>
  const Facts* facts_of(const Entry& entry) const {
    return facts_->of<Facts>(entry);
  }

  const Package& package() const { return package_; }
  const CheckOptions& options() const { return options_; }
  Report& report() const { return report_; }

 private:
  void check(const Visit& file);

  const Package& package_;
  CheckOptions options_;
  Report& report_;
  std::shared_ptr<PackageFacts> facts_;
  mutable std::mutex joining_;
  mutable std::unique_ptr<Operators> operators_;
  std::set<std::string> faulted_files_;
};

// A check of a whole package. It joins the list of checks by being constructed, so a new one is a
// constant in its own file. None depends on another, and they run side by side. A staged
// tree or an archive rightly lacks all host code, so a check of that code first asks
// Operators::has_host_libraries().
struct Check {
  // The packages that a check runs on, from the most to the fewest.
  enum class For : uint8_t {
    leaks,           // every package that may be handed on, even with --no-check
    everything,      // every package that is checked, loose kernels and direct launch included
    kernels,         // vendors, and the kernel folder that `opkg kernels` reads
    vendors,         // whole vendors, including the toolkit's own built-in set
    custom_vendors,  // whole vendors but the built-in set, whose host libraries have other names
  };

  Check(For its_scope, void (*its_run)(const PackageChecker&));

  For scope;
  void (*run)(const PackageChecker&);
};

// The same for a check that needs the bytes of each file. It runs on any thread, after the facts of
// that file were learned. A file in which it found nothing is not shown to it again until the file
// changes.
struct FileCheck {
  FileCheck(Check::For its_scope, void (*its_run)(const PackageChecker&, const Visit&));

  Check::For scope;
  void (*run)(const PackageChecker&, const Visit&);
};

// A pass and its checks, for a job that writes nothing.
Operators check_package(const Package& package, CheckOptions options, Report& report);

// The rules that jobs and readers report too.
extern const Rule kUnreadableFile;
extern const Rule kJsonInvalid;
extern const Rule kKernelUnlisted;
extern const Rule kOpFolderEmpty;
extern const Rule kOpWithoutKernel;
extern const Rule kCoreTypeInvalid;
extern const Rule kHostLibraryMissing;
extern const Rule kInstallScriptDamaged;

}  // namespace opkg
