#pragma once

#include "package/package.h"

// Which files of a vendor's folder a packager or an installer made, as far as the files themselves
// show. templates/install_earlier.sh.in says the same in shell.
namespace opkg {

// What installers add. They belong to one installation, and are no part of the package.
inline constexpr std::string_view kReceiptFile = ".opkg-receipt";
inline constexpr std::string_view kSetEnvScript = "bin/set_env.bash";
inline constexpr std::string_view kUninstallScript = "scripts/uninstall.sh";

// In or of what an installer keeps beside a vendor: its lock, its work, and users' files that it
// set aside.
bool is_installers_own(std::string_view path);

// False for a vendor's own scripts of those names.
bool is_written_by_installer(const Entry& entry);

// What only compilers and CANN's generators write.
bool has_packagers_shape(std::string_view path);

// False in a folder that somebody added, as for a backup, where a file's name proves nothing.
bool lies_in_packagers_folder(std::string_view path, const Package& package);

// What CMake generated and CANN's script copied along, and what Python and file managers leave.
// The file must be on disk.
bool is_machine_litter(const Entry& file);

// An API header, a config or a kernel's source. Users write such files too.
bool may_be_an_ops_file(std::string_view path);

// The op that such a file would be named after: add_custom for aclnn_add_custom.h.
std::string_view op_named_by(std::string_view path);

}  // namespace opkg
