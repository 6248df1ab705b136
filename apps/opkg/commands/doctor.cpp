#include "host/doctor.h"

#include <array>
#include <set>

#include "base/error.h"
#include "presentation.h"
#include "values.h"

namespace opkg {
namespace {

constexpr Flag kSocFlag{"soc", '\0', "SOC", "Ask about this SoC only"};
constexpr Flag kLibraryFlag{"library", '\0', "FILE",
                            "A linked package that the program loads; may be repeated"};

std::string_view verdict_name(Provider::Verdict verdict) {
  constexpr std::array kNames = {"wins", "shadowed", "lacks-soc", "skipped"};
  return kNames.at(static_cast<size_t>(verdict));
}

std::string coverage_text(const InstalledVendor::Op& op) {
  Strings socs = op.socs;
  for (const std::string& soc : op.source_socs) socs.push_back(soc + " (no kernel)");
  return join(socs, ", ");
}

void add_providers(const Diagnosis& diagnosis, Outcome& outcome) {
  Json& list = outcome.json.set("providers", Json::array());
  for (const Provider& provider : diagnosis.providers) {
    const InstalledVendor& vendor = diagnosis.vendors[provider.vendor];
    const InstalledVendor::Op& op = vendor.ops.at(vendor.asked_op);
    const std::array<std::string, 4> headlines = {
        format("{} comes from {}", vendor.asked_op, vendor.name),
        format("it shadows {}", vendor.name),
        format("{} has it, but not for {}", vendor.name, diagnosis.soc),
        format("{} has it, but is skipped: {}", vendor.name, vendor.skipped_because)};
    outcome.lines.push_back(
        format("{} ({})", headlines.at(static_cast<size_t>(provider.verdict)), vendor.place.path));
    outcome.lines.push_back(format("  {}: {}",
                                   provider.verdict == Provider::Verdict::wins ? "why" : "place",
                                   provider.verdict == Provider::Verdict::wins
                                       ? "it is the first to have the op, as " + vendor.place.reason
                                       : vendor.place.reason));
    outcome.lines.push_back("  SoCs: " + coverage_text(op));
    list.push(Json::object({{"vendor", vendor.name},
                            {"path", vendor.place.path},
                            {"verdict", verdict_name(provider.verdict)},
                            {"reason", vendor.place.reason},
                            {"socs", Json::array_of(op.socs)},
                            {"socs_without_kernel", Json::array_of(op.source_socs)}}));
  }
  if (!diagnosis.providers.empty()) outcome.lines.emplace_back();
}

void add_vendors(const Diagnosis& diagnosis, Outcome& outcome) {
  Json& list = outcome.json.set("vendors", Json::array());
  std::vector<Strings> rows;
  for (const InstalledVendor& vendor : diagnosis.vendors) {
    if (vendor.place.via == "built-in") continue;
    Strings ops;
    std::set<std::string> socs;
    for (const auto& [type, op] : vendor.ops) {
      ops.push_back(type);
      socs.insert(op.socs.begin(), op.socs.end());
    }
    rows.push_back({format("{}.", rows.size() + 1), vendor.name, counted(ops.size(), "op"),
                    join(socs, ","), vendor.place.via,
                    vendor.place.path + (vendor.skipped_because.empty() ? "" : " (skipped)")});
    list.push(Json::object({{"name", vendor.name},
                            {"path", vendor.place.path},
                            {"via", vendor.place.via},
                            {"compiler_version", Json::text_or_null(vendor.compiler_version)},
                            {"skipped_because", Json::text_or_null(vendor.skipped_because)},
                            {"ops", Json::array_of(ops)},
                            {"socs", Json::array_of(socs)}}));
  }
  outcome.lines.emplace_back(rows.empty()
                                 ? "no vendor is on the search path: ASCEND_CUSTOM_OPP_PATH, then "
                                   "vendors/config.ini under ASCEND_OPP_PATH"
                                 : "vendors, in the runtime's search order:");
  append(outcome.lines, aligned(rows, "  "));
}

Outcome run(const Arguments& arguments, Report& report) {
  const DoctorOptions options{.op = arguments.operands.empty() ? "" : arguments.operands[0],
                              .soc = lower(arguments.value(kSocFlag)),
                              .toolkit = arguments.value(kToolkitFlag),
                              .libraries = arguments.values(kLibraryFlag)};
  if (arguments.has(kSocFlag) && !is_word(options.soc)) {
    throw UsageError("", format("--soc takes one SoC, not \"{}\"", options.soc));
  }
  const Diagnosis diagnosis = diagnose(options, report);
  Outcome outcome{.json = Json::object({{"op", Json::text_or_null(options.op)}})};
  add_providers(diagnosis, outcome);
  add_vendors(diagnosis, outcome);

  const auto& toolkit = diagnosis.toolkit;
  outcome.json.set("toolkit",
                   toolkit ? Json::object({{"home", toolkit->home},
                                           {"version", Json::text_or_null(toolkit->version)}})
                           : Json());
  outcome.lines.push_back(toolkit ? format("toolkit: {} ({})", toolkit->home, toolkit->version)
                                  : "toolkit: none found");
  if (!toolkit || toolkit->accepted_compilers.empty()) {
    outcome.lines.back() += "; compiler versions are not checked";
  }
  outcome.lines.push_back(format("{}, {}", counted(report.error_count(), "error"),
                                 counted(report.warning_count(), "warning")));
  return outcome;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Explain which installed vendor the runtime takes an op from",
          .operands = "[OP]",
          .most_operands = 1,
          .flags = {kSocFlag, kLibraryFlag, kToolkitFlag},
          .examples = {"opkg doctor", "opkg doctor AddCustom --soc ascend910b"},
          .purpose = Report::Purpose::gate,
          .output = Command::Output::answer,
          .run = run};
}

}  // namespace opkg
