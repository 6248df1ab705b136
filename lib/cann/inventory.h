#pragma once

#include <map>
#include <set>
#include <string>

#include "cann/metadata.h"
#include "package/package.h"

namespace opkg {

struct OpOnSoc {
  uint64_t kernels = 0;
  uint64_t bytes = 0;
  const Entry* ops_info = nullptr;  // the file that declares the op here, if one does
};

struct Op {
  std::map<std::string, OpOnSoc, std::less<>> socs;
  // What else the op is called: its kernel folders and its opFile.
  std::set<std::string, std::less<>> other_names;
  std::string op_file;

  bool has_kernels() const;
  bool has_kernels_on(std::string_view soc) const;
};

// Which op a package serves on which SoC. It refers into the package.
class Inventory {
 public:
  using Ops = std::map<std::string, Op, std::less<>>;

  // From paths alone, so it knows only the ops that have kernels.
  explicit Inventory(const Package& package);
  // Also reads the ops-info files, passing over any that is damaged.
  static Inventory with_declared_ops(const Package& package);

  void declare(const Entry& ops_info, const OpsInfo& info);

  // By its type or another of its names, in any letter case, with or without underscores.
  const Ops::value_type* find(std::string_view name) const;

  const std::set<std::string>& socs() const { return socs_; }
  const Ops& ops() const { return ops_; }
  uint64_t kernel_count() const;

 private:
  std::set<std::string> socs_;
  Ops ops_;
  std::map<std::string, std::string, std::less<>> type_by_folder_;
};

// The CPU that the package's container or its lib/linux/<arch> folders name.
std::optional<Platform> declared_platform(const Package& package);
// The same, or else that of its first host library.
std::optional<Platform> host_platform(const Package& package);

// From version.info; empty if it has none.
std::string compiler_version(const Package& package);

}  // namespace opkg
