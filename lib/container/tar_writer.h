#pragma once

#include <exception>
#include <memory>

#include "container/compression.h"
#include "package/entry.h"

struct archive;

namespace opkg {

// Writes a tar stream with fixed owners, modes and times, so that equal packages give equal bytes.
//
// A member gets POSIX's ustar header if it fits one, and GNU's otherwise. GNU's takes any name,
// link or size, but is three times as long for a usual kernel's path. Both store names as plain
// bytes, so no locale can change them.
class TarWriter {
 public:
  explicit TarWriter(ByteSink sink);
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;
  ~TarWriter();

  // Adds the folders above `path` first. Paths come in sorted order.
  void add(const std::string& path, const Entry& entry, const FileBytes& bytes);
  void finish();

 private:
  using Writer = std::unique_ptr<archive, int (*)(archive*)>;

  Writer open_writer(int (*set_format)(archive*));
  void enter_folder(std::string_view folder);
  void write_member(const std::string& path, mode_t mode, const FileBytes& bytes,
                    const std::string& target);
  void check(archive* writer, bool succeeded) const;

  ByteSink sink_;
  std::exception_ptr failure_;  // kept, since it must not pass through libarchive's C code
  std::string folder_;
  Writer ustar_;
  Writer gnu_;
};

}  // namespace opkg
