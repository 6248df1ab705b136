#pragma once

#include "base/file.h"
#include "package/scan.h"

namespace opkg {

bool has_zip_magic(Bytes head);

// Unpacks a zip or a wheel. Raises a FormatError for a damaged or unsafe one.
Scan read_zip(const File& file);

}  // namespace opkg
