#pragma once

#include <optional>
#include <string>

#include "base/platform.h"
#include "package/entry.h"

namespace opkg {

// The shell scripts of one vendor's installer.
class InstallerScripts {
 public:
  // `platform` is that of the host libraries, if there are any.
  InstallerScripts(std::string_view vendor, std::optional<Platform> platform);

  // install.sh and uninstall.sh, which lie beside packages/.
  Entries payload_files() const;

  // The start of a .run. Its length does not depend on the payload, which can so be written first.
  // With `runs_own_script`, it hands over to the install.sh in the payload. `decompressor` is the
  // program that unpacks the payload when it is given -dc.
  std::string header(bool runs_own_script, std::string_view decompressor, uint64_t payload_size,
                     std::string_view payload_sha256) const;

 private:
  std::string steps_;
};

// True if a .run's script says that opkg wrote it, but is none that opkg has written.
bool is_damaged_header(Bytes script);

}  // namespace opkg
