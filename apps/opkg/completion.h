#pragma once

#include "command.h"

// The shells' completion scripts, made from the tables that the program itself goes by.
namespace opkg {

std::string bash_completion(const std::vector<Command>& commands);
std::string zsh_completion(const std::vector<Command>& commands);

}  // namespace opkg
