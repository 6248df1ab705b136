#define FMT_HEADER_ONLY
#include "base/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <array>
#include <charconv>
#include <span>

#include "base/git_lfs.h"

namespace opkg {

std::string Formatter::apply(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_word_char);
}

std::string lower(std::string_view text) {
  std::string folded(text);
  for (char& c : folded) c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return folded;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && llvm::isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && llvm::isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t end =
        std::min(separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators),
                 text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::optional<uint64_t> parse_number(std::string_view digits) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return number;
}

std::string hex(Bytes bytes) {
  std::string text;
  append_hex(text, bytes);
  return text;
}

void append_hex(std::string& text, Bytes bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  text.resize(text.size() + (2 * bytes.size()));
  auto digit = text.end() - (2 * std::ssize(bytes));
  for (const char c : bytes) {
    *digit++ = kDigits[static_cast<unsigned char>(c) >> 4];
    *digit++ = kDigits[c & 15];
  }
}

std::string human_size(uint64_t bytes) {
  if (bytes < 1024) return format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return format("{:.1f} {}", amount, kUnits[unit]);
}

std::string counted(uint64_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string some_of(const Strings& names, size_t most) {
  if (names.size() <= most) return join(names, ", ");
  return format("{} and {} more", join(std::span(names).first(most), ", "), names.size() - most);
}

std::optional<char32_t> take_character(std::string_view& text) {
  const auto* const begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* next = begin;
  llvm::UTF32 character = 0;
  if (llvm::convertUTF8Sequence(&next, begin + text.size(), &character, llvm::strictConversion) !=
      llvm::conversionOK) {
    text.remove_prefix(1);
    return std::nullopt;
  }
  text.remove_prefix(next - begin);
  return character;
}

std::string printable(std::string_view text) {
  const auto is_harmless = [](char32_t c) {
    const bool reorders_text = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return c >= 0x20 && (c < 0x7f || c > 0x9f) && !reorders_text;
  };
  std::string shown;
  while (!text.empty()) {
    const std::string_view before = text;
    const auto character = take_character(text);
    const std::string_view bytes = before.substr(0, before.size() - text.size());
    if (character && is_harmless(*character)) {
      shown += bytes;
      continue;
    }
    for (const char byte : bytes) shown += format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return shown;
}

std::string closest_word(std::string_view word, const Strings& choices) {
  std::string best;
  unsigned best_distance = 3;
  for (const std::string& choice : choices) {
    const bool abbreviates = word.size() >= 3 && choice.starts_with(word);
    const unsigned distance =
        abbreviates ? 1 : llvm::StringRef(word).edit_distance_insensitive(choice);
    if (distance < best_distance) {
      best = choice;
      best_distance = distance;
    }
  }
  return best;
}

std::string impostor_description(Bytes head) {
  if (head.empty()) return "it is empty";
  const std::string text = lower(trim(without_bom(head.substr(0, 256))));
  if (text.starts_with("version https://git-lfs")) return std::string(kIsLfsPointer);
  if (text.starts_with("<!doctype html") || text.starts_with("<html")) return "it is an HTML page";
  return {};
}

}  // namespace opkg
