#include "base/error.h"
#include "codegen/quote.h"
#include "host/toolkit.h"
#include "presentation.h"
#include "values.h"

namespace opkg {
namespace {

constexpr Flag kCflagsFlag{"cflags", '\0', "", "Print the compiler's flags"};
constexpr Flag kLibsFlag{"libs", '\0', "", "Print the linker's flags"};
constexpr Flag kOptionalFlag{"optional", '\0', "",
                             "With no toolkit, succeed and give -D__DISABLE_CANN__"};

Strings compile_flags(const std::optional<Toolkit>& toolkit) {
  if (!toolkit) return {"-D__DISABLE_CANN__"};
  return {"-I" + toolkit->include_folder, "-D__ENABLE_CANN__"};
}

Strings link_flags(const std::optional<Toolkit>& toolkit) {
  if (!toolkit) return {};
  return {"-L" + toolkit->library_folder, "-lascendcl"};
}

std::string flags_line(const std::optional<Toolkit>& toolkit, const Arguments& arguments) {
  Strings words;
  if (arguments.has(kCflagsFlag)) words = compile_flags(toolkit);
  if (arguments.has(kLibsFlag)) append(words, link_flags(toolkit));
  for (std::string& word : words) word = shell_word(word);
  return join(words, " ");
}

Strings description(const ToolkitSearch& search) {
  if (!search.chosen) return {"no CANN toolkit was found"};
  const Toolkit& toolkit = *search.chosen;
  const auto or_unknown = [](const std::string& text) { return text.empty() ? "unknown" : text; };
  std::vector<Strings> rows = {{"home", toolkit.home},
                               {"version", or_unknown(toolkit.version)},
                               {"compiler", or_unknown(toolkit.compiler_version)},
                               {"CPU", or_unknown(toolkit.platform)},
                               {"chosen because", toolkit.reason}};
  for (const Toolkit& other : search.others) {
    rows.push_back({"also found", format("{} ({})", other.home, or_unknown(other.version))});
  }
  return aligned(rows, "");
}

Json json_of(const ToolkitSearch& search) {
  const Toolkit toolkit = search.chosen.value_or(Toolkit());
  Json json = Json::object({{"home", Json::text_or_null(toolkit.home)},
                            {"version", Json::text_or_null(toolkit.version)},
                            {"compiler_version", Json::text_or_null(toolkit.compiler_version)},
                            {"platform", Json::text_or_null(toolkit.platform)},
                            {"reason", Json::text_or_null(toolkit.reason)},
                            {"cflags", Json::array_of(compile_flags(search.chosen))},
                            {"libs", Json::array_of(link_flags(search.chosen))},
                            {"looked_in", Json::array_of(search.looked_in)}});
  Json& others = json.set("others", Json::array());
  for (const Toolkit& other : search.others) {
    others.push(
        Json::object({{"home", other.home}, {"version", Json::text_or_null(other.version)}}));
  }
  return json;
}

Outcome run(const Arguments& arguments, Report&) {
  const ToolkitSearch search =
      find_toolkit(arguments.has(kToolkitFlag) ? required_value(arguments, kToolkitFlag) : "");
  if (!search.chosen && !arguments.has(kOptionalFlag)) {
    return {.json = json_of(search),
            .error = Error(
                "", format("no CANN toolkit was found; looked in {}", join(search.looked_in, ", ")),
                "source the toolkit's set_env.sh, or name it with --toolkit")};
  }
  const bool wants_flags = arguments.has(kCflagsFlag) || arguments.has(kLibsFlag);
  return {
      .lines = wants_flags ? Strings{flags_line(search.chosen, arguments)} : description(search),
      .json = json_of(search)};
}

}  // namespace

Command env_command() {
  return {.name = "env",
          .summary = "Find the CANN toolkit, and print the flags to build against it",
          .most_operands = 0,
          .flags = {kToolkitFlag, kCflagsFlag, kLibsFlag, kOptionalFlag},
          .examples = {"opkg env", "c++ main.cpp $(opkg env --cflags --libs --optional)"},
          .output = Command::Output::answer,
          .run = run};
}

}  // namespace opkg
