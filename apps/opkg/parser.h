#pragma once

#include <span>

#include "command.h"

namespace opkg {

// Raises a UsageError.
Arguments parse_arguments(const Command& command, std::span<const std::string> words);

}  // namespace opkg
