#include "text_layout.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Unicode.h>

#include <filesystem>

#include "base/disk.h"
#include "base/path.h"

namespace opkg {

size_t columns_of(std::string_view text) {
  const int columns = llvm::sys::unicode::columnWidthUTF8(text);
  return columns < 0 ? text.size() : static_cast<size_t>(columns);
}

Strings wrapped(std::string_view line, size_t width, size_t indent) {
  Strings parts(1);
  size_t used = 0;
  while (!line.empty()) {
    const size_t gap = std::min(line.find_first_not_of(' '), line.size());
    const std::string_view word = line.substr(gap, line.find(' ', gap) - gap);
    const size_t columns = columns_of(word);
    // A word that is too long for any line stays with a short label before it.
    const bool gains_a_line = indent + columns <= width || used > width / 4;
    if (used > indent && used + gap + columns > width && gains_a_line) {
      parts.emplace_back(indent, ' ');
      used = indent;
    } else {
      parts.back().append(gap, ' ');
      used += gap;
    }
    parts.back() += word;
    used += columns;
    line.remove_prefix(gap + word.size());
  }
  return parts;
}

std::string from_a_near_folder(std::string_view path) {
  const auto is_below = [&](const std::string& folder) {
    return folder.size() > 1 && path.size() > folder.size() + 1 && is_within(path, folder);
  };
  std::error_code unknown;
  const std::string here = std::filesystem::current_path(unknown);
  const std::string home = without_final_slash(environment("HOME"));
  if (is_below(here) && here != home) return std::string(path_below(path, here));
  return is_below(home) ? join_path("~", path_below(path, home)) : std::string(path);
}

std::string without_middle_folders(const std::string& path, size_t width) {
  // A file in an archive is written "archive(folder/file)", and the archive's name stays.
  const size_t bracket = path.ends_with(')') ? path.find('(') : std::string::npos;
  const size_t head = bracket != std::string::npos ? bracket : path.find('/', 1);
  if (head == std::string::npos) return path;
  const std::string gap = path[head] + std::string("...");
  // A kernel has one name on all SoCs, and only the folder two above it tells them apart.
  const std::string_view upper_folders = parent_of(parent_of(parent_of(path)));
  std::string shown = path;
  for (size_t cut = path.find('/', head + gap.size() + 1);
       cut <= upper_folders.size() && columns_of(shown) > width; cut = path.find('/', cut + 1)) {
    shown = format("{}{}{}", path.substr(0, head), gap, path.substr(cut));
  }
  return shown;
}

Strings aligned(const std::vector<Strings>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], columns_of(row[column]));
    }
  }
  Strings lines;
  for (const Strings& row : rows) {
    std::string& line = lines.emplace_back(indent);
    for (size_t column = 0; column < row.size(); ++column) {
      line += row[column];
      if (column + 1 < row.size()) line.append(widths[column] - columns_of(row[column]) + 2, ' ');
    }
  }
  return lines;
}

}  // namespace opkg
