#include "completion.h"

#include "base/platform.h"
#include "cann/chips.h"
#include "codegen/quote.h"
#include "codegen/template.h"
#include "container/compression.h"

namespace opkg {
namespace {

// What a flag's value is called says what it can be. Empty if that is no fixed set.
Strings choices_of(const Flag& flag) {
  Strings choices;
  if (flag.value == "CPU") {
    for (const Platform cpu : {Platform::x86_64, Platform::aarch64}) {
      choices.emplace_back(platform_name(cpu));
    }
  } else if (is_one_of(flag.value, {"SOC", "SOCS"})) {
    choices = known_socs();
  } else if (flag.value == "ID[:GLOB]") {
    for (const auto& [id, rule] : all_rules()) choices.emplace_back(id);
  } else if (flag.value == "COMPRESSOR") {
    for (const Compression* const kind : written_compressions()) choices.emplace_back(kind->name);
  } else if (flag.value == "RANGE") {
    choices = {"all", "normal", "relocatable"};
  }
  return choices;
}

bool takes_list(const Flag& flag) { return flag.value == "SOCS"; }

// Flags with the same choices share a case, since the list of finding ids is long.
std::string bash_value_cases(const std::vector<Command>& commands) {
  std::map<std::string, Strings> patterns_by_action;
  for (const Command& command : commands) {
    for (const Flag& flag : command.flags) {
      const Strings choices = choices_of(flag);
      if (choices.empty()) continue;
      Strings& patterns = patterns_by_action[format("choices={}{}", shell_word(join(choices, " ")),
                                                    takes_list(flag) ? " is_list=1" : "")];
      patterns.push_back(format("{}:--{}", command.name, flag.name));
      if (flag.letter != '\0') patterns.push_back(format("{}:-{}", command.name, flag.letter));
    }
  }
  std::string cases;
  for (const auto& [action, patterns] : patterns_by_action) {
    cases += format("    {})\n      {} ;;\n", join(patterns, " | "), action);
  }
  return cases;
}

std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (has(std::string_view("[]:"), c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string zsh_action(const Flag& flag) {
  const std::string choices = join(choices_of(flag), " ");
  if (takes_list(flag)) return "_sequence compadd - " + choices;
  if (!choices.empty()) return format("({})", choices);
  return is_one_of(flag.value, {"DIR", "FILE", "SRC"}) ? "_files" : " ";
}

// The arguments of zsh's _arguments for one flag.
std::string zsh_specs(const Flag& flag) {
  const bool is_switch = flag.value.empty();
  const std::string rest =
      format("[{}]{}", zsh_text(flag.help),
             is_switch ? "" : format(":{}:{}", zsh_text(flag.value), zsh_action(flag)));
  std::string specs = shell_word(format("*--{}{}{}", flag.name, is_switch ? "" : "=", rest));
  if (flag.letter != '\0') specs += " " + shell_word(format("-{}{}", flag.letter, rest));
  return specs;
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  Strings names;
  std::string cases;
  for (const Command& command : commands) {
    names.emplace_back(command.name);
    Strings flags;
    for (const Flag& flag : command.flags) flags.push_back(format("--{}", flag.name));
    cases += format("    {}) flags={} ;;\n", command.name, shell_word(join(flags, " ")));
  }
  return render("completion.bash", {{"commands", join(names, " ")},
                                    {"flag_cases", cases},
                                    {"value_cases", bash_value_cases(commands)}});
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string descriptions;
  std::string cases;
  for (const Command& command : commands) {
    descriptions += format("  {}\n", shell_word(format("{}:{}", command.name, command.summary)));
    cases += format("  {}) _arguments -s", command.name);
    for (const Flag& flag : command.flags) cases += format(" \\\n    {}", zsh_specs(flag));
    cases += " \\\n    '*:file:_files' ;;\n";
  }
  return render("completion.zsh", {{"commands", descriptions}, {"cases", cases}});
}

}  // namespace opkg
