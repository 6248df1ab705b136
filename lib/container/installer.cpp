#include "container/installer.h"

#include <array>

#include "codegen/quote.h"
#include "codegen/template.h"

namespace opkg {
namespace {

// The hashes of the scripts that earlier versions wrote. A change to the templates adds a line.
constexpr std::array kEarlierHeaders = {
    "2a3350f9affd986e945322e1153eaf108248c322f0643ff09f2479b1aa335a24",
    "901f5616da49b1c122bd0973dd548fd0dc52dfe68da377a42a8b446be5bdaf1e",
};

// Of all but the lines that describe one package.
std::string header_hash(Bytes script) {
  Sha256 hash;
  while (!script.empty()) {
    const Bytes line = script.substr(0, std::min(script.find('\n'), script.size() - 1) + 1);
    const bool varies =
        is_one_of(line.substr(0, line.find('=')), {"skip", "filesizes", "SHA", "runs_own_script",
                                                   "decompressor", "vendor", "platform"}) &&
        std::ranges::count(line, '"') % 2 == 0 &&
        line.find_first_of("`$(){}|&;<>\\") == Bytes::npos;
    if (!varies) hash.update(line);
    script.remove_prefix(line.size());
  }
  return hash.finish_hex();
}

}  // namespace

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

std::string InstallerScripts::header(bool runs_own_script, std::string_view decompressor,
                                     uint64_t payload_size, std::string_view payload_sha256) const {
  const auto with_line_count = [&](size_t lines) {
    return render("self_extractor.sh", {{"skip", std::to_string(lines)},
                                        {"size", format("{:<22}", format("\"{}\"", payload_size))},
                                        {"sha256", format("{:0<64}", payload_sha256)},
                                        {"runs_own_script", runs_own_script ? "yes" : "no"},
                                        {"decompressor", shell_word(decompressor)},
                                        {"steps", steps_}});
  };
  return with_line_count(std::ranges::count(with_line_count(0), '\n'));
}

bool is_damaged_header(Bytes script) {
  if (!is_generated(script)) return false;
  const std::string hash = header_hash(script);
  return !has(kEarlierHeaders, hash) &&
         hash != header_hash(InstallerScripts("v", std::nullopt).header(false, "gzip", 0, ""));
}

}  // namespace opkg
