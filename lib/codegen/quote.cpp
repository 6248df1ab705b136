#include "codegen/quote.h"

#include "base/text.h"

namespace opkg {

std::string cpp_string(std::string_view text) {
  // C++11 still has trigraphs, which start with `?`.
  const auto is_printed = [](unsigned char c) { return c >= ' ' && c <= '~'; };
  const auto is_plain = [&](char c) { return is_printed(c) && c != '"' && c != '\\' && c != '?'; };
  std::string literal = "\"";
  literal.reserve(text.size() + 2);
  while (true) {
    const size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
    literal += text.substr(0, plain);
    if (plain == text.size()) break;
    // The escape is octal, because a hex escape would swallow the digits after it.
    const auto byte = static_cast<unsigned char>(text[plain]);
    literal += is_printed(byte) ? format("\\{}", text[plain]) : format("\\{:03o}", byte);
    text.remove_prefix(plain + 1);
  }
  literal += '"';
  return literal;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_word_char(c) || static_cast<unsigned char>(c) >= 0x80 ||
           has(std::string_view("/.-+,:=@%"), c);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word += '\'';
}

}  // namespace opkg
