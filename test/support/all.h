#pragma once

#include "support/linking.h"
#include "support/reports.h"
#include "support/sandbox.h"
#include "support/tree.h"

namespace test {

// Most tests start from one op with two kernels, in `tree`.
struct WithTree : Sandbox {
  Tree tree{*this};
  WithTree() { tree.op("AddCustom", k910b, 2); }
};

}  // namespace test
