#pragma once

#include <map>

#include "check/checker.h"

namespace opkg {

// For each op type and SoC: its config, then each kernel's JSON and object, in binList order.
using OpTables = std::map<std::string, std::map<std::string, std::vector<const Entry*>>>;

// Takes a checker that has seen every file, and reports the ops that can have no table.
OpTables collect_op_tables(const PackageChecker& checker);

}  // namespace opkg
