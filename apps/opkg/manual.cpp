#include "manual.h"

#include "base/error.h"
#include "base/version.h"
#include "codegen/template.h"
#include "completion.h"
#include "help.h"

namespace opkg {
namespace {

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || c == '-') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string flag_paragraphs(std::span<const Flag> flags) {
  std::string text;
  for (const Flag& flag : flags) {
    const std::string letter = flag.letter == '\0' ? "" : format("\\-{}, ", flag.letter);
    text += format(".TP\n\\fB{}\\-\\-{}\\fR \\fI{}\\fR\n\\&{}.\n", letter, roff(flag.name),
                   roff(flag.value), roff(flag.help));
  }
  return text;
}

std::string man_page(const std::vector<Command>& commands) {
  const std::vector<Flag> shared = shared_flags();
  std::string sections;
  for (const Command& command : commands) {
    sections += format(".SS {}\n{}.\n", roff(usage_line(command)), roff(command.summary));
    sections += flag_paragraphs(own_flags(command));
    sections +=
        format(".PP\nExamples:\n.RS\n.nf\n{}\n.fi\n.RE\n", roff(join(command.examples, "\n")));
  }
  return render(
      "opkg.1",
      {{"version", kVersion}, {"commands", sections}, {"shared", flag_paragraphs(shared)}});
}

// One line for each rule, so that a test can hold the manual against them.
std::string finding_list() {
  constexpr std::array kLevels = {"warning", "error", "fatal"};
  std::string text;
  for (const auto& [id, rule] : all_rules()) {
    text += format("{} {}\n", id, kLevels.at(static_cast<size_t>(rule->severity)));
  }
  return text;
}

}  // namespace

std::string render_manual(std::string_view kind, const std::vector<Command>& commands) {
  if (kind == "man") return man_page(commands);
  if (kind == "bash") return bash_completion(commands);
  if (kind == "zsh") return zsh_completion(commands);
  if (kind == "findings") return finding_list();
  throw UsageError("", "manual takes man, bash, zsh or findings");
}

}  // namespace opkg
