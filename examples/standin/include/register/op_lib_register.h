// A stand-in for CANN's header of this name, with only what generated code uses.
#pragma once

#include <cstdint>

#include "graph/ascend_string.h"

namespace ge {

class __attribute__((visibility("default"))) OpLibRegister {
 public:
  using OpLibInitFunc = uint32_t (*)(ge::AscendString&);

  explicit OpLibRegister(const char* vendor);
  OpLibRegister& RegOpLibInit(OpLibInitFunc init);

 private:
  std::string vendor_;
};

}  // namespace ge

// Two steps, so that the vendor is macro-expanded first, as it is in CANN.
#define REGISTER_OP_LIB(vendor) STANDIN_REGISTER_OP_LIB(vendor)
#define STANDIN_REGISTER_OP_LIB(vendor)                                       \
  static ge::OpLibRegister standin_library_##vendor __attribute__((unused)) = \
      ge::OpLibRegister(#vendor)
