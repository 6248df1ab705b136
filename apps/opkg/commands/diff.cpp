#include "inspect/diff.h"

#include "command.h"

namespace opkg {
namespace {

void add(std::string_view noun, const Changes& changes, Outcome& outcome) {
  Json& json = outcome.json.set(format("{}s", noun), Json::object());
  for (const auto& [verb, names] :
       {std::pair("added", &changes.added), std::pair("removed", &changes.removed),
        std::pair("changed", &changes.changed)}) {
    json.set(verb, Json::array_of(*names));
    for (const std::string& name : *names) {
      outcome.lines.push_back(format("{} {} {}", verb, noun, name));
    }
  }
}

Outcome run(const Arguments& arguments, Report&) {
  const Difference difference = diff(arguments.operands[0], arguments.operands[1]);
  Outcome outcome{.json = Json::object({{"same", difference.is_same()},
                                        {"compared", difference.compared},
                                        {"notes", Json::array_of(difference.notes)}}),
                  .failed = !difference.is_same()};
  for (const std::string& note : difference.notes) outcome.lines.push_back("note: " + note);
  add("vendor", difference.vendors, outcome);
  add("op", difference.ops, outcome);
  add("file", difference.files, outcome);
  if (difference.is_same()) {
    outcome.lines.push_back(format("the same: {}", counted(difference.compared, "file")));
  }
  return outcome;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary = "Name the files and ops that differ between two packages",
          .operands = "OLD NEW",
          .fewest_operands = 2,
          .most_operands = 2,
          .examples = {"opkg diff released.run build_out"},
          .run = run};
}

}  // namespace opkg
