#pragma once

#include "command.h"

namespace opkg {

// The man page or a shell's completion, by "man", "bash" or "zsh". The build installs them.
// "findings" lists the rules.
std::string render_manual(std::string_view kind, const std::vector<Command>& commands);

}  // namespace opkg
