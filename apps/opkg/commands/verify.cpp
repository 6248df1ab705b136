#include "inspect/verify.h"

#include "base/error.h"
#include "cann/names.h"
#include "presentation.h"
#include "values.h"

namespace opkg {
namespace {

constexpr Flag kAllowFlag{"allow", '\0', "ID[:GLOB]", "Accept a known finding; may be repeated"};
constexpr Flag kSocFlag{"soc", '\0', "SOCS", "SoCs that must have kernels; may be repeated"};
constexpr Flag kOpFlag{"op", '\0', "OPS", "Ops that must have kernels; may be repeated"};
constexpr Flag kRequiredPlatformFlag{"platform", 'p', "CPU",
                                     "The CPU that the host libraries must be for"};

// A mistyped id would accept nothing, and a gate would fail for no reason that shows.
std::vector<std::pair<std::string, std::string>> allowances(const Arguments& arguments) {
  Strings known;
  for (const auto& [id, rule] : all_rules()) known.emplace_back(id);
  std::vector<std::pair<std::string, std::string>> allowed;
  for (const std::string& text : arguments.values(kAllowFlag)) {
    const size_t colon = text.find(':');
    const std::string id = text.substr(0, colon);
    if (!has(known, id)) {
      const std::string guess = closest_word(id, known);
      throw UsageError("", format("--allow: there is no finding \"{}\"", id),
                       guess.empty() ? "" : format("did you mean {}?", guess));
    }
    if (colon + 1 == text.size()) {
      throw UsageError("", format("--allow {} has an empty glob", text));
    }
    allowed.emplace_back(id, colon == std::string::npos ? "" : text.substr(colon + 1));
  }
  return allowed;
}

// An empty list is most likely an unset variable, and would switch the requirement off.
Strings required_names(const Arguments& arguments, const Flag& flag) {
  Strings names;
  for (const std::string& list : arguments.values(flag)) {
    const auto parts = split(list, ",; ");
    if (parts.empty()) throw UsageError("", format("--{} is empty", flag.name));
    names.insert(names.end(), parts.begin(), parts.end());
  }
  return names;
}

Outcome run(const Arguments& arguments, Report& report) {
  const auto allowed = allowances(arguments);
  if (arguments.has(kRequiredPlatformFlag)) required_value(arguments, kRequiredPlatformFlag);
  const VerifyOptions options{
      .required_socs = parse_soc_list(join(required_names(arguments, kSocFlag), ",")),
      .required_ops = required_names(arguments, kOpFlag),
      .platform = platform_value(arguments)};
  const auto summaries = verify(opened_operand(arguments), options, report);
  for (const auto& [id, glob] : allowed) report.allow(id, glob);

  const size_t errors = report.error_count();
  const size_t warnings = report.warning_count();
  const size_t accepted = report.findings().size() - errors - warnings;
  Outcome outcome{
      .json = Json::object({{"errors", errors}, {"warnings", warnings}, {"allowed", accepted}}),
      .failed = errors > 0 || (arguments.has(kStrictFlag) && warnings > 0)};
  Json& packages = outcome.json.set("packages", Json::array());
  for (const PackageSummary& summary : summaries) {
    packages.push(contents_json(summary));
    outcome.lines.push_back(contents_line(summary));
  }
  outcome.lines.push_back(format("{}: {}, {}{}", outcome.failed ? "failed" : "passed",
                                 counted(errors, "error"), counted(warnings, "warning"),
                                 accepted > 0 ? format(", {} allowed", accepted) : ""));
  return outcome;
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary = "Find what would fail on a device, without one",
          .operands = "SRC",
          .fewest_operands = 1,
          .most_operands = 1,
          .flags = {kStrictFlag, kAllowFlag, kSocFlag, kOpFlag, kRequiredPlatformFlag,
                    kKernelFolderFlag},
          .examples = {"opkg verify custom_opp.run",
                       "opkg verify build_out --strict --soc ascend910b --op AddCustom"},
          .purpose = Report::Purpose::gate,
          .run = run};
}

}  // namespace opkg
