#pragma once

#include "base/file.h"
#include "package/scan.h"

namespace opkg {

struct FileSpan {
  uint64_t offset = 0;
  uint64_t size = 0;
};

bool has_tar_magic(Bytes head);

// The name of a compression that opkg does not read, or empty.
std::string_view foreign_compression(Bytes head);

// Lists a tar or tar.gz, and spools its files' bytes to one scratch file that the entries share.
// Raises a FormatError for a damaged or unsafe one.
Scan read_tar(const File& file, FileSpan span);

}  // namespace opkg
