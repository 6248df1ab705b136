#include "parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "spelling.h"

namespace opkg {
namespace {

class HelpLayout : public CLI::Formatter {
 public:
  explicit HelpLayout(std::string usage) : usage_(std::move(usage)) { column_width(32); }

  std::string make_usage(const CLI::App*, std::string) const override { return usage_; }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_expected_min() == 0 ? "" : " " + option->get_type_name();
  }

 private:
  std::string usage_;
};

void describe(const Command& command, CLI::App& app) {
  app.set_help_flag();
  app.description(format("{}.", command.summary));
  app.formatter(std::make_shared<HelpLayout>(format("\nUsage: {}\n", usage_line(command))));
  app.footer(format("Examples:\n  {}", join(command.examples, "\n  ")));
  for (const Flag& flag : command.flags) {
    const std::string names = flag.letter == '\0' ? format("--{}", flag.name)
                                                  : format("-{},--{}", flag.letter, flag.name);
    const std::string help(flag.help);
    CLI::Option* const option =
        flag.value.empty()
            ? app.add_flag(names, help)
            : app.add_option(names, CLI::callback_t(), help)->type_name(std::string(flag.value));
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

std::string usage_line(const Command& command) {
  return format("opkg {} {}{}[options]", command.name, command.operands,
                command.operands.empty() ? "" : " ");
}

std::string command_help(const Command& command) {
  CLI::App app;
  describe(command, app);
  return app.help();
}

std::string overview_help(const std::vector<Command>& commands) {
  std::string list;
  std::string examples;
  for (const Command& command : commands) {
    list += format("  {:<11}{}\n", command.name, command.summary);
    examples += format("  {}\n", command.examples.front());
  }
  return format(
      "Packages custom operators for Ascend NPUs.\n\n"
      "Usage: opkg COMMAND [options]\n"
      "       opkg --version\n\n"
      "Commands:\n{}\nExamples:\n{}\n"
      "`opkg COMMAND --help` lists a command's options.\n"
      "Exit codes: 0 done, 1 failure or findings, 2 usage.\n",
      list, examples);
}

}  // namespace opkg
