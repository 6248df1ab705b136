#include "command.h"

namespace opkg {

std::vector<Flag> shared_flags() {
  return {
      {"json", '\0', "", "Print one JSON object, and no text"},
      {"quiet", 'q', "", "Print no summary and no warnings"},
      {"verbose", 'v', "", "Say more, such as what was skipped and why it rebuilt"},
      {"jobs", 'j', "N", "Use N threads (default: every usable core)"},
      {"max-entries", '\0', "N", "Accept an input of up to N entries (default: 1000000)"},
      {"max-size", '\0', "SIZE", "Accept an archive that unpacks to SIZE, such as 40G"},
      {"max-json-depth", '\0', "N", "Accept JSON nested N deep (default: 256)"},
      {"help", 'h', "", "Show this help", true},
  };
}

std::vector<Command> all_commands() {
  const std::vector<Flag> shared = shared_flags();
  std::vector<Command> commands = {pack_command(),   kernels_command(), index_command(),
                                   bundle_command(), list_command(),    extract_command(),
                                   diff_command(),   verify_command(),  meta_command(),
                                   env_command(),    doctor_command()};
  for (Command& command : commands) {
    command.flags.insert(command.flags.end(), shared.begin(), shared.end());
  }
  return commands;
}

}  // namespace opkg
