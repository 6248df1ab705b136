#include "help.h"

#include <span>

#include "text_layout.h"

namespace opkg {
namespace {

constexpr size_t kWidth = 80;
constexpr size_t kSummaryColumn = 13;
constexpr size_t kFlagHelpColumn = 32;

std::string paragraph(std::string_view text, size_t indent) {
  return join(wrapped(text, kWidth, indent), "\n") + "\n";
}

// A name, and its explanation from `column` on.
std::string item(std::string_view name, std::string_view text, size_t column) {
  const std::string line = format("  {:<{}}  {}", name, column - 4, text);
  const size_t remark = line.find(" (default");
  if (line.size() <= kWidth || remark == std::string::npos) return paragraph(line, column);
  return paragraph(line.substr(0, remark), column) +
         paragraph(std::string(column - 1, ' ') + line.substr(remark), column);
}

std::string flag_list(std::span<const Flag> flags) {
  std::string list;
  for (const Flag& flag : flags) {
    const std::string letter = flag.letter == '\0' ? "" : format("-{},", flag.letter);
    list += item(format("{}--{} {}", letter, flag.name, flag.value), flag.help, kFlagHelpColumn);
  }
  return list;
}

}  // namespace

std::string usage_line(const Command& command) {
  return format("opkg {} {}{}[options]", command.name, command.operands,
                command.operands.empty() ? "" : " ");
}

std::string command_help(const Command& command) {
  const std::string source_note =
      contains(command.operands, "SRC")
          ? "SRC is a build or vendor folder, an installer, a tar, a wheel or a library.\n"
          : "";
  return format("{}\nUsage: {}\n{}\nOptions:\n{}\nOptions of every command:\n{}\nExamples:\n  {}\n",
                paragraph(format("{}.", command.summary), 0), usage_line(command), source_note,
                flag_list(own_flags(command)), flag_list(shared_flags()),
                join(command.examples, "\n  "));
}

std::string overview_help() {
  std::string lists;
  std::string examples;
  for (const CommandGroup& group : command_groups()) {
    lists += format("{}:\n", group.title);
    for (const Command& command : group.commands) {
      lists += item(command.name, command.summary, kSummaryColumn);
      examples += format("  {}\n", command.examples.front());
    }
    lists += '\n';
  }
  return format(
      "Packages custom operators for Ascend NPUs.\n\n"
      "Usage: opkg COMMAND [options]\n"
      "       opkg --version\n\n"
      "{}Examples:\n{}\n"
      "`opkg COMMAND --help` lists a command's options.\n"
      "Exit codes: 0 done, 1 failure or findings, 2 usage.\n",
      lists, examples);
}

}  // namespace opkg
