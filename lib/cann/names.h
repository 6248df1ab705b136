#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace opkg {

// From a kernel's name without its suffix: "My_Op_1e04…" gives "My_Op".
std::string_view op_type_of(std::string_view kernel_name);

// The stems under which the runtime looks for an op's config, the graph engine's first.
Strings config_stems(std::string_view op_type);

// One spelling for "AddCustom", "add_custom" and "addcustom".
std::string loose_op_name(std::string_view name);

// Why this cannot be a vendor's name, or empty.
std::string vendor_name_problem(std::string_view name);

// Lower case, sorted and without repeats, from a list joined by `-`, `;` or `,`. A number after a
// hyphen is part of a chip's name, as in Ascend910B4-1.
Strings parse_soc_list(std::string_view list);

}  // namespace opkg
