#pragma once

#include <optional>

#include "base/text.h"

// What a package says that its ops are. Each reader raises a FormatError for invalid JSON.
namespace opkg {

struct Tensor {
  std::string name;
  std::string presence;  // required, optional or dynamic (a list of tensors)
  // One item for each signature of the op. Either list may be absent.
  Strings dtypes;
  Strings formats;
  // For an AICPU op, in their place: what this tensor takes, whatever the others are.
  Strings aicpu_dtypes;
};

struct Attribute {
  std::string name;
  std::string type;
  bool is_required = false;
  std::optional<std::string> default_value;
};

// One op in one SoC's ops-info.
struct Declaration {
  std::string type;
  std::string file;  // the stem of its source and of its config
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<Attribute> attributes;
};

struct OpsInfo {
  std::vector<Declaration> ops;
  std::string_view oddity;  // what only Python would read in it, if anything
  // The first value that is out of the form {op: {section: {key: "text"}}}, and why.
  std::string misfit;
};

// An op that runs on the device's own CPU cores, from one library that serves every SoC.
struct AicpuOp {
  Declaration declaration;
  std::string library;
  std::string function;
};

struct AicpuConfig {
  std::vector<AicpuOp> ops;
};

OpsInfo read_ops_info(Bytes json);
AicpuConfig read_aicpu_config(Bytes json);

}  // namespace opkg
