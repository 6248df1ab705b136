#pragma once

#include "command.h"

// What --help prints. It fits 80 columns.
namespace opkg {

std::string usage_line(const Command& command);
std::string command_help(const Command& command);
std::string overview_help();

}  // namespace opkg
