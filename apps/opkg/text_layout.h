#pragma once

#include "base/text.h"

// Fits text to a width. Widths are a terminal's columns, of which a Chinese character takes two.
namespace opkg {

size_t columns_of(std::string_view text);

// Breaks a line at spaces, and starts each later part with `indent` spaces. A word is never cut,
// so that a path can still be copied.
Strings wrapped(std::string_view line, size_t width, size_t indent);

// The path from the current folder or from `~` on, if it lies in one of them.
std::string from_a_near_folder(std::string_view path);

// Puts "..." in place of as few folders as make the path fit.
std::string without_middle_folders(const std::string& path, size_t width);

// Left-aligned columns.
Strings aligned(const std::vector<Strings>& rows, std::string_view indent);

}  // namespace opkg
