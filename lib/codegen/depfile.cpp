#include "codegen/depfile.h"

namespace opkg {
namespace {

// Make or Ninja has no escape for these.
bool can_be_written(std::string_view path) {
  return std::ranges::none_of(path, is_control) && !path.ends_with(')') && !path.ends_with(' ') &&
         !path.ends_with(':') && path.find_first_of("\\\"'*?;<>^`|&=%") == std::string_view::npos;
}

std::string escaped(std::string_view path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

}  // namespace

std::string render_depfile(std::string_view target, Strings dependencies) {
  // A file that never exists makes the rule run every time, and opkg then sees what changed.
  if (std::erase_if(dependencies, [](const auto& path) { return !can_be_written(path); }) > 0) {
    dependencies.emplace_back(".opkg-always-check");
  }
  sort_unique(dependencies);

  std::string text = escaped(target) + ":";
  for (const std::string& path : dependencies) text += format(" \\\n  {}", escaped(path));
  text += '\n';
  // With a rule of its own, a removed file means "run again" to Make, and not "no rule".
  for (const std::string& path : dependencies) text += format("{}:\n", escaped(path));
  return text;
}

}  // namespace opkg
