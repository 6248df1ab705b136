// How a library's host code shows its tables to the stand-in runtime. CANN has no such header.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "register/op_bin_info.h"

#pragma GCC visibility push(default)

namespace standin {

using Ranges = std::vector<std::tuple<const uint8_t*, const uint8_t*>>;
using OpResources = std::tuple<std::vector<void*>, std::map<ge::AscendString, Ranges>, Ranges>;

// Writes each range to tables/<op>/<soc>/<its index>.
void take_op_tables(const std::map<ge::AscendString, OpResources>& ops);

// Writes each row to ge/<folder>/<name>.
void take_ge_table(const ops::OpInfo& table);

}  // namespace standin

// The loader calls this, if the library defines it.
extern "C" void standin_show_tables();

#pragma GCC visibility pop
