#include "manual.h"

#include "base/error.h"
#include "base/version.h"
#include "codegen/quote.h"
#include "codegen/template.h"
#include "parser.h"

namespace opkg {
namespace {

std::string with_backslash_before(std::string_view special, std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (has(special, c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string roff(std::string_view text) { return with_backslash_before("\\-", text); }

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
    sections +=
        flag_paragraphs(std::span(command.flags).first(command.flags.size() - shared.size()));
    sections +=
        format(".PP\nExamples:\n.RS\n.nf\n{}\n.fi\n.RE\n", roff(join(command.examples, "\n")));
  }
  return render(
      "opkg.1",
      {{"version", kVersion}, {"commands", sections}, {"shared", flag_paragraphs(shared)}});
}

std::string_view zsh_action(std::string_view value) {
  if (value == "CPU") return "(x86_64 aarch64)";
  if (value == "RANGE") return "(all normal relocatable)";
  return is_one_of(value, {"DIR", "FILE", "SRC"}) ? "_files" : " ";
}

std::string bash_completion(const std::vector<Command>& commands) {
  Strings names;
  std::string cases;
  for (const Command& command : commands) {
    names.emplace_back(command.name);
    Strings flags;
    for (const Flag& flag : command.flags) flags.push_back(format("--{}", flag.name));
    cases += format("    {}) flags={} ;;\n", command.name, shell_word(join(flags, " ")));
  }
  return render("completion.bash", {{"commands", join(names, " ")}, {"cases", cases}});
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string descriptions;
  std::string cases;
  for (const Command& command : commands) {
    descriptions += format("  {}\n", shell_word(format("{}:{}", command.name, command.summary)));
    cases += format("  {}) _arguments -s", command.name);
    for (const Flag& flag : command.flags) {
      const std::string help = with_backslash_before("[]:", flag.help);
      const std::string value =
          flag.value.empty()
              ? ""
              : format(":{}:{}", with_backslash_before(":", flag.value), zsh_action(flag.value));
      cases += format(" \\\n    {}", shell_word(format("*--{}{}[{}]{}", flag.name,
                                                       value.empty() ? "" : "=", help, value)));
      if (flag.letter != '\0') {
        cases += format(" {}", shell_word(format("-{}[{}]{}", flag.letter, help, value)));
      }
    }
    cases += " \\\n    '*:file:_files' ;;\n";
  }
  return render("completion.zsh", {{"commands", descriptions}, {"cases", cases}});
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
