#pragma once

#include <span>

#include "command.h"

namespace opkg {

// Raises a UsageError.
Arguments parse_arguments(const Command& command, std::span<const std::string> words);

std::string usage_line(const Command& command);
std::string command_help(const Command& command);
std::string overview_help(const std::vector<Command>& commands);

}  // namespace opkg
