#include "command.h"

namespace opkg {

std::vector<Flag> shared_flags() {
  return {kJsonFlag,    kQuietFlag,        kVerboseFlag,       kJobsFlag, kMaxEntriesFlag,
          kMaxSizeFlag, kMaxJsonDepthFlag, kMaxJsonValuesFlag, kHelpFlag};
}

std::vector<Command> all_commands() {
  const std::vector<Flag> shared = shared_flags();
  std::vector<Command> commands = {
      pack_command(),    kernels_command(),   index_command(), bundle_command(), list_command(),
      show_command(),    extract_command(),   diff_command(),  verify_command(), meta_command(),
      install_command(), uninstall_command(), env_command(),   doctor_command()};
  for (Command& command : commands) {
    command.flags.insert(command.flags.end(), shared.begin(), shared.end());
  }
  return commands;
}

}  // namespace opkg
