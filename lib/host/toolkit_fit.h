#pragma once

#include "cann/operators.h"
#include "host/toolkit.h"

namespace opkg {

extern const Rule kCompilerUnsupported;
extern const Rule kBuiltInName;

// Reports what would go wrong between these packages and one toolkit. It loads nothing.
void check_against_toolkit(const std::vector<Operators>& packages, const Toolkit& toolkit,
                           Report& report);

}  // namespace opkg
