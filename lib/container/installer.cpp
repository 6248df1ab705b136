#include "container/installer.h"

#include "codegen/quote.h"
#include "codegen/template.h"

namespace opkg {

InstallerScripts::InstallerScripts(std::string_view vendor, std::optional<Platform> platform)
    : steps_(render("install_steps.sh",
                    {{"vendor", shell_word(vendor)},
                     {"platform", shell_word(platform ? platform_name(*platform) : "")}})) {}

Entries InstallerScripts::payload_files() const {
  Entries files;
  for (const char* const name : {"install.sh", "uninstall.sh"}) {
    files.push_back(generated_entry(name, render(name, {{"steps", steps_}})));
    files.back().executable = true;
  }
  return files;
}

std::string InstallerScripts::header(bool runs_own_script, uint64_t payload_size,
                                     std::string_view payload_sha256) const {
  const auto with_line_count = [&](size_t lines) {
    return render("self_extractor.sh", {{"skip", std::to_string(lines)},
                                        {"size", format("{:<22}", format("\"{}\"", payload_size))},
                                        {"sha256", format("{:0<64}", payload_sha256)},
                                        {"runs_own_script", runs_own_script ? "yes" : "no"},
                                        {"steps", steps_}});
  };
  return with_line_count(std::ranges::count(with_line_count(0), '\n'));
}

}  // namespace opkg
