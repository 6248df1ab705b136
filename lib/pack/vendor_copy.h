#pragma once

#include "package/package.h"
#include "package/scan.h"

// opkg replaces a folder only if a packager made all that is in it. A file counts as such if the
// new package has its path, if its place and name leave no doubt, if it is named after one of that
// folder's ops, or if opkg marked it when it wrote it. Anything else is the user's.
// So is an edit to a whole copy, which people extract in order to work on it.
namespace opkg {

enum class CopyKind : uint8_t {
  staged,  // only what a library embeds
  whole,
};

// Lists an existing folder that is to become a copy of `package`. Throws an Error with `fix` if it
// holds an input, or a file of the user's.
Scan list_replaceable(const std::string& folder, const Package& package, CopyKind kind,
                      std::string_view fix);

// True if the path alone would not show that a packager wrote the file.
bool needs_mark(std::string_view path);

}  // namespace opkg
