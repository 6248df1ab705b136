#include "findings.h"

#include "base/path.h"
#include "text_layout.h"

namespace opkg {
namespace {

// Of one kind. A log has more room than a screen.
constexpr size_t kShownOnAScreen = 3;
constexpr size_t kShownInALog = 10;
constexpr std::string_view kPlaceLabel = "where: ";

Strings affected(const Finding& finding) {
  if (finding.affects == Affects::both) return {"aclnn", "graphs"};
  return {finding.affects == Affects::aclnn ? "aclnn" : "graphs"};
}

// A kernel's name holds a hash of 32 digits. What is left of it still matches in a shell.
std::string with_short_hashes(std::string_view text) {
  constexpr size_t kHashDigits = 32;
  constexpr size_t kDigitsKept = 6;
  std::string shown(text);
  for (size_t at = shown.find('_'); at != std::string::npos; at = shown.find('_', at + 1)) {
    const size_t end = std::min(shown.find_first_not_of("0123456789abcdef", at + 1), shown.size());
    if (end - at - 1 != kHashDigits) continue;
    shown.replace(at + 1 + kDigitsKept, kHashDigits - kDigitsKept, "*");
  }
  return shown;
}

// A file in an archive is written "archive(folder/file)".
std::string file_name(std::string_view file) {
  std::string name(name_of(without_final_slash(file)));
  while (name.ends_with(')') && std::ranges::count(name, ')') > std::ranges::count(name, '(')) {
    name.pop_back();
  }
  return name;
}

// Findings with one id and one level, which are shown together.
struct Kind {
  Level level = Level::warning;
  std::string tag;
  std::vector<const Finding*> findings;
};

// Errors come last, where a terminal leaves them in view.
std::vector<Kind> kinds_of(const std::vector<Finding>& findings, const Report& report,
                           Detail detail) {
  std::vector<Kind> kinds;
  for (const Finding& finding : findings) {
    const Level level =
        report.is_error(finding) && !finding.allowed ? Level::error : Level::warning;
    if (level == Level::warning && detail == Detail::errors_only) continue;
    if (finding.allowed && detail != Detail::all) continue;
    const std::string tag = format("[{}{}]", finding.id, finding.allowed ? ", allowed" : "");
    const auto known = std::ranges::find_if(
        kinds, [&](const Kind& kind) { return kind.level == level && kind.tag == tag; });
    (known != kinds.end() ? *known : kinds.emplace_back(Kind{level, tag, {}}))
        .findings.push_back(&finding);
  }
  std::ranges::stable_sort(kinds, {}, &Kind::level);
  return kinds;
}

Strings advice(const Finding& finding) {
  return {"affects: " + join(affected(finding), " and "), "effect: " + finding.effect,
          "fix: " + finding.fix};
}

void print_finding(const Finding& finding, const Kind& kind, Strings details, Stream stream,
                   Detail detail) {
  std::string headline = problem_text(finding);
  if (!terminal_width(stream)) {
    headline += "; " + place_text(finding, stream);
  } else if (detail == Detail::all) {
    details.insert(details.begin(), format("{}{}", kPlaceLabel, finding.file));
  } else {
    headline = with_short_hashes(headline);
    details.insert(details.begin(), place_text(finding, stream));
  }
  print_diagnostic(stream, kind.level, format("{} {}", headline, kind.tag), details);
}

void print_kind(const Kind& kind, Stream stream, Detail detail) {
  const size_t count = kind.findings.size();
  const size_t few = terminal_width(stream) ? kShownOnAScreen : kShownInALog;
  // To hide one would save no line.
  const size_t shown = detail == Detail::all || count <= few + 1 ? count : few;
  for (size_t index = 0; index < shown; ++index) {
    Strings details = advice(*kind.findings[index]);
    // Neighbours with the same advice share it.
    if (index + 1 < shown && advice(*kind.findings[index + 1]) == details) details.clear();
    print_finding(*kind.findings[index], kind, std::move(details), stream, detail);
  }
  if (shown == count) return;
  print_diagnostic(stream, kind.level,
                   format("{} more {}; --verbose shows all", count - shown, kind.tag), {});
}

}  // namespace

std::string problem_text(const Finding& finding) {
  // A message calls its file "it", since JSON gives the two apart.
  const std::string_view message = finding.message;
  const std::string name = with_short_hashes(file_name(finding.file));
  if (is_one_of(name, {"", ".", ".."})) return finding.message;
  if (message.starts_with("it ")) return format("{}{}", name, message.substr(2));
  if (message.starts_with("its ")) return format("{}'s{}", name, message.substr(3));
  return finding.message;
}

std::string place_text(const Finding& finding, Stream stream) {
  std::string place = finding.file;
  if (const auto width = terminal_width(stream)) {
    const size_t room = *width - kDetailIndent.size() - kPlaceLabel.size();
    place = from_a_near_folder(place);
    if (columns_of(place) > room) place = without_middle_folders(with_short_hashes(place), room);
  }
  return format("{}{}", kPlaceLabel, place);
}

void print_findings(const Report& report, Stream stream, Detail detail) {
  const std::vector<Finding> findings = report.findings();
  for (const Kind& kind : kinds_of(findings, report, detail)) print_kind(kind, stream, detail);
}

Json findings_json(const Report& report) {
  Json list = Json::array();
  for (const Finding& finding : report.findings()) {
    list.push(Json::object({{"id", finding.id},
                            {"severity", report.is_error(finding) ? "error" : "warning"},
                            {"file", finding.file},
                            {"path", Json::text_or_null(finding.path)},
                            {"message", finding.message},
                            {"affects", Json::array_of(affected(finding))},
                            {"effect", finding.effect},
                            {"fix", finding.fix},
                            {"allowed", finding.allowed}}));
  }
  return list;
}

}  // namespace opkg
