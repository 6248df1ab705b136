#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "cann/signatures.h"

// The few facts that opkg needs from kernels' JSON files and their indexes, read without building a
// tree. Each reader raises a FormatError for invalid JSON.
namespace opkg {

// The JSON beside a kernel.
struct KernelJson {
  std::string bin_file_name;
  std::string bin_file_suffix = ".o";
  std::string sha256;
  std::string object_sha256;  // CPU kernels only
  std::string core_type;
  std::string static_key;
  std::string file_path;
  std::string kernel_name;
  Strings listed_entries;  // the names in kernelList
  // What the runtime looks a kernel up by: the op's type, then its dtypes and formats as numbers.
  Strings simplified_keys;
  Support support;
  std::string_view oddity;  // what only Python would read in it, if anything
  // Of the keys that say how each tiling key's variant runs, one that kernelList lacks.
  std::string_view missing_variant_key;
  // A value of such a key that the runtime does not know, as in: the kernelType "AIV".
  std::string unknown_variant_value;
  bool has_variants = false;  // its taskRation is "tilingKey"
  bool has_key_list = false;
  std::optional<bool> has_custom_keys;  // nothing without a simplifiedKeyMode
  bool has_support_info = false;
  bool has_simplified_key = false;
  bool is_for_cuda = false;
  bool is_for_cpu = false;

  bool operator==(const KernelJson&) const = default;
  bool is_kernel() const { return !bin_file_name.empty(); }
  bool is_sidecar() const { return is_kernel() || !kernel_name.empty(); }
  std::string object_name() const { return bin_file_name + bin_file_suffix; }
};

// An op's config or a summary. The paths start at the SoC's folder.
struct KernelList {
  struct Item {
    std::string json;
    std::string object;        // summaries only
    std::string op_type;       // summaries only
    std::vector<size_t> keys;  // the fingerprint of each of its simplifiedKey
    Support support;           // configs only
    // The rest is for summaries only.
    std::optional<int> core_type;
    bool has_bad_key = false;      // one that is no text, or is empty
    bool has_foreign_key = false;  // one that does not start with its op's type
    bool has_variants = false;     // multiKernelType
    bool has_custom_keys = false;  // by its op's simplifiedKeyMode
  };
  // A key at the top of a summary.
  struct Section {
    std::string op_type;
    bool is_object = false;
    bool has_list = false;
    bool has_key_mode = false;
  };

  std::vector<Item> items;  // none for other JSON that strayed into the folder
  std::vector<Section> sections;
  bool is_object = false;
  std::string_view oddity;
};

size_t fingerprint_of_key(std::string_view key);

KernelJson read_kernel_json(Bytes json);
KernelList read_op_config(Bytes json);
KernelList read_summary(Bytes json);

// The number that the summary gives a `coreType`. Nothing if the SoC accepts no such type.
std::optional<int> core_type_number(std::string_view core_type, std::string_view soc);
std::string core_type_problem(std::string_view core_type);

}  // namespace opkg
