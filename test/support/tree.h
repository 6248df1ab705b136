#pragma once

#include "support/sandbox.h"

namespace test {

inline const std::string k910b = "ascend910b";
inline const std::string k310p = "ascend310p";
inline const std::string kTbe = "op_impl/ai_core/tbe";

// Writes a synthetic build tree, and keeps the vendor tree that it should become. It writes its
// own configs, so that no test of packing leans on `opkg index`.
class Tree {
 public:
  enum class Layout : uint8_t { current, old };

  explicit Tree(const Sandbox& box, std::string root = "tree", Layout layout = Layout::current);

  // `salt` goes into the kernels' code.
  Tree& op(const std::string& type, const std::string& soc = k910b, unsigned kernels = 1,
           const std::string& salt = "");
  // Ops-info and a source, but no kernel.
  Tree& declare(const std::string& type, const std::string& soc = k910b);
  Tree& drop(const std::string& type, const std::string& soc = k910b);
  Tree& source(const std::string& name, const std::string& content);
  // Host libraries, APIs for the ops so far, and version.info. Later ops get their tiling too.
  Tree& host(const std::string& cpu);

  // Paths in the sandbox.
  std::string binary() const { return root_ + "/op_kernel/binary"; }
  std::string kernel(const std::string& type, const std::string& suffix,
                     const std::string& soc = k910b, unsigned variant = 0) const;

  // What a library should hold, below the vendor's folder.
  Files embedded(const std::string& vendor = "customize") const;

 private:
  void put(const std::string& in_tree, const std::string& in_vendor, const std::string& content);
  void write_lists(const std::string& soc);
  void build_host_libraries() const;

  const Sandbox& box_;
  std::string root_;
  Layout layout_;
  std::map<std::string, std::map<std::string, unsigned>> kernel_counts_;  // by SoC, then op
  Files embedded_;
  std::string host_cpu_;  // empty without host libraries
  Strings tiled_;
  Strings with_api_;
};

// A kernel's path in the vendor tree.
std::string vendor_kernel(const std::string& type, const std::string& suffix,
                          const std::string& soc = k910b, unsigned variant = 0);

}  // namespace test
