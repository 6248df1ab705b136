#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"

// The few facts that checks need from CANN's JSON files, read without building a tree.
// Each reader raises a FormatError for invalid JSON.
namespace opkg {

// The JSON beside a kernel.
struct KernelJson {
  std::string bin_file_name;
  std::string bin_file_suffix = ".o";
  std::string sha256;
  std::string object_sha256;  // CPU kernels only
  std::string core_type;
  std::string static_key;
  Strings simplified_keys;
  bool has_kernel_name = false;
  bool has_support_info = false;
  bool has_simplified_key = false;
  bool has_file_path = false;
  bool is_for_cuda = false;
  bool is_for_cpu = false;

  bool is_kernel() const { return !bin_file_name.empty(); }
  bool is_sidecar() const { return is_kernel() || has_kernel_name; }
  std::string object_name() const { return bin_file_name + bin_file_suffix; }
};

// An op's config or a summary. The paths start at the SoC's folder.
struct KernelList {
  struct Item {
    std::string json;
    std::string object;   // summaries only
    std::string op_type;  // summaries only
    size_t keys = 0;      // the fingerprint of its simplifiedKey; 0 for none
  };
  std::vector<Item> items;  // none for other JSON that strayed into the folder
};

// True for all these keys in any order, or for one of them: CANN 7.2's summary has an item for
// each.
bool stands_for(size_t fingerprint, const Strings& keys);

struct OpsInfo {
  struct Op {
    std::string type;
    std::string file;
  };
  std::vector<Op> ops;
};

KernelJson read_kernel_json(Bytes json);
KernelList read_op_config(Bytes json);
KernelList read_summary(Bytes json);
OpsInfo read_ops_info(Bytes json);

// The number that the summary gives a `coreType`. Nothing if the SoC accepts no such type.
std::optional<int> core_type_number(std::string_view core_type, std::string_view soc);
std::string core_type_problem(std::string_view core_type);

}  // namespace opkg
