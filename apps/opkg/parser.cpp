#include "parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "spelling.h"

namespace opkg {
namespace {

void describe(const Command& command, CLI::App& app) {
  app.set_help_flag();
  for (const Flag& flag : command.flags) {
    const std::string name = format("--{}", flag.name);
    CLI::Option* const option =
        flag.value.empty() ? app.add_flag(name) : app.add_option(name, CLI::callback_t());
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, std::span<const std::string> words) {
  PlainWords plain = respell(command, words);
  CLI::App app;
  describe(command, app);
  try {
    std::ranges::reverse(plain.flags);  // CLI11 takes words from the back.
    app.parse(plain.flags);
  } catch (const CLI::ParseError& error) {
    throw UsageError("", error.what());
  }

  Arguments arguments{.operands = std::move(plain.operands)};
  for (const Flag& flag : command.flags) {
    const Strings& values = app.get_option(format("--{}", flag.name))->results();
    if (!values.empty()) arguments.flags.emplace(flag.name, values);
  }
  if (arguments.has(kHelpFlag)) return arguments;
  if (arguments.operands.size() < command.fewest_operands) {
    throw UsageError("", format("{} needs {}", command.name, command.operands));
  }
  if (arguments.operands.size() > command.most_operands) {
    throw UsageError(
        "", format("unexpected argument \"{}\"", arguments.operands[command.most_operands]));
  }
  if (has(arguments.operands, "")) throw UsageError("", "an argument is empty");
  return arguments;
}

}  // namespace opkg
