// A stand-in for CANN's header of this name, with only what generated code uses.
#pragma once

namespace gert {

class OpImplRegisterV2 {};

}  // namespace gert
