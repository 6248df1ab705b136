#pragma once

#include "container/tar_reader.h"

namespace opkg {

// Where the payload of a makeself or opkg installer lies, once its size and hash are checked.
// The script is only read. Raises a FormatError that says what is wrong.
FileSpan find_installer_payload(const File& file);

// True if the script is one of opkg's, and would give the payload to a program that cannot undo it.
bool names_wrong_decompressor(const File& file, FileSpan payload);

}  // namespace opkg
