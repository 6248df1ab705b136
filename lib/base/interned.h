#pragma once

#include <string_view>

namespace opkg {

// Returns the one copy of this text that the program keeps, which is valid until it ends. It may be
// called from any thread.
//
// A kernel's name, hash and keys each stand in two or three of a package's files, so the facts of a
// large package take half the memory if they share their texts.
std::string_view interned(std::string_view text);

}  // namespace opkg
