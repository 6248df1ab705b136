#pragma once

#include <string>
#include <string_view>

namespace opkg {

// A C++ string literal of exactly these bytes, in ASCII, whatever the compiler's character set.
std::string cpp_string(std::string_view text);

// One POSIX shell word, quoted only if it has to be.
std::string shell_word(std::string_view text);

}  // namespace opkg
