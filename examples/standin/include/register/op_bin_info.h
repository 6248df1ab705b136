// A stand-in for CANN's header of this name, with only what generated code uses.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "graph/ascend_string.h"

namespace ops {

using OpInfo =
    std::vector<std::tuple<ge::AscendString, ge::AscendString, const uint8_t*, const uint8_t*>>;

class __attribute__((visibility("default"))) OpBinInfo {
 public:
  OpBinInfo(const std::string& vendor, const OpInfo& table);

  uint32_t Generate(ge::AscendString* vendor_path, const std::string& library_path);
  static bool Check(const std::string& library_path);

 private:
  std::string vendor_;
  const OpInfo& table_;
};

}  // namespace ops
