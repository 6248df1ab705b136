#include "inspect/list.h"

#include "presentation.h"
#include "values.h"

namespace opkg {
namespace {

constexpr Flag kFilesFlag{"files", '\0', "", "List every file too"};

std::string cell_text(const Op& op, const std::string& soc) {
  const auto cell = op.socs.find(soc);
  if (cell == op.socs.end()) return "-";
  if (cell->second.kernels == 0) return "0 (declared)";
  return format("{} ({})", cell->second.kernels, human_size(cell->second.bytes));
}

Strings matrix_lines(const Inventory& inventory) {
  std::vector<Strings> rows = {{"kernels"}};
  rows[0].insert(rows[0].end(), inventory.socs().begin(), inventory.socs().end());
  for (const auto& [type, op] : inventory.ops()) {
    Strings& row = rows.emplace_back(1, type);
    for (const std::string& soc : inventory.socs()) row.push_back(cell_text(op, soc));
  }
  return aligned(rows, "");
}

Strings text_of(const PackageListing& listing, bool with_files) {
  const Package& package = listing.package;
  Strings lines = aligned(
      {{"vendor", package.vendor.empty() ? "none" : package.vendor},
       {"source", format("{} ({})", package.source, package.traits.kind)},
       {"host CPU", std::string(listing.platform ? platform_name(*listing.platform) : "any")},
       {"compiler", listing.compiler_version.empty() ? "unknown" : listing.compiler_version},
       {"files",
        format("{} ({})", package.entries.size(), human_size(total_size(package.entries)))}},
      "");
  lines.emplace_back();
  append(lines, matrix_lines(listing.inventory));
  if (!with_files) return lines;
  lines.emplace_back();
  for (const Entry& entry : package.entries) {
    std::string& line = lines.emplace_back(format("{:>10}  {}", entry.size, entry.path));
    if (!entry.link_target.empty()) line += " -> " + entry.link_target;
    if (!entry.problem.empty()) line += format(" ({})", entry.problem);
  }
  return lines;
}

Json json_of(const PackageListing& listing, bool with_files) {
  const Package& package = listing.package;
  Json json = Json::object({{"vendor", Json::text_or_null(package.vendor)},
                            {"kind", package.traits.kind},
                            {"platform", platform_json(listing.platform)},
                            {"compiler_version", Json::text_or_null(listing.compiler_version)},
                            {"socs", Json::array_of(listing.inventory.socs())},
                            {"files", package.entries.size()},
                            {"bytes", total_size(package.entries)}});
  Json& ops = json.set("ops", Json::array());
  for (const auto& [type, op] : listing.inventory.ops()) {
    Json& socs = ops.push(Json::object({{"name", type}})).set("socs", Json::object());
    for (const auto& [soc, cell] : op.socs) {
      socs.set(soc, Json::object({{"kernels", cell.kernels}, {"bytes", cell.bytes}}));
    }
  }
  if (!with_files) return json;
  Json& entries = json.set("entries", Json::array());
  for (const Entry& entry : package.entries) {
    entries.push(Json::object({{"path", entry.path},
                               {"size", entry.size},
                               {"executable", entry.executable},
                               {"link", Json::text_or_null(entry.link_target)}}));
  }
  return json;
}

Outcome run(const Arguments& arguments, Report&) {
  Outcome outcome;
  Json& packages = outcome.json.set("packages", Json::array());
  for (const Package& package : opened_operand(arguments)) {
    const PackageListing listing = list_package(package);
    if (arguments.has(kJsonFlag)) {
      packages.push(json_of(listing, arguments.has(kFilesFlag)));
      continue;
    }
    if (!outcome.lines.empty()) outcome.lines.emplace_back();
    std::ranges::move(text_of(listing, arguments.has(kFilesFlag)),
                      std::back_inserter(outcome.lines));
  }
  return outcome;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "Show a package's vendor, host CPU and kernels by op and SoC",
          .operands = "SRC",
          .fewest_operands = 1,
          .most_operands = 1,
          .flags = {kFilesFlag, kKernelFolderFlag},
          .examples = {"opkg list custom_opp.run", "opkg list libcust_opapi.so --files"},
          .output = Command::Output::answer,
          .run = run};
}

}  // namespace opkg
