#pragma once

#include "package/package.h"
#include "package/scan.h"

// opkg replaces a folder only if a packager made all that is in it. It marks the files that it
// writes, so in a folder of its own, one without a mark is the user's. In another packager's folder
// it goes by names: a file is the package's if the new one has its path, if its place and name
// leave no doubt, or if it is named after one of that folder's ops.
// An edit to a whole copy is the user's too, since people extract in order to work on it.
namespace opkg {

enum class CopyKind : uint8_t {
  staged,  // only what a library embeds
  whole,
};

// Lists an existing folder that is to become a copy of `package`. Throws an Error with `fix` if it
// holds an input, or a file of the user's.
Scan list_replaceable(const std::string& folder, const Package& package, CopyKind kind,
                      std::string_view fix);

// Marks cost time, so a staged file has one only if its path does not show that a packager wrote
// it.
bool needs_mark(CopyKind kind, std::string_view path);
// The note to leave on a folder in which every file that needs a mark has one.
std::string_view note_for(CopyKind kind);
// What that note says. Nothing for a folder that opkg did not write.
std::optional<CopyKind> written_as(const std::string& folder);

}  // namespace opkg
