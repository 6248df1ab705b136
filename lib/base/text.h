#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opkg {

using Bytes = std::string_view;
using Strings = std::vector<std::string>;

// `format(...)` works as fmt::format does, but fmt's code is compiled only once, in text.cpp. It is
// an object so that argument-dependent lookup never finds std::format instead.
struct Formatter {
  template <typename... Args>
  std::string operator()(fmt::format_string<const Args&...> pattern, const Args&... args) const {
    return apply(pattern, fmt::make_format_args(args...));
  }

 private:
  static std::string apply(fmt::string_view pattern, fmt::format_args args);
};
inline constexpr Formatter format{};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_alnum(char c) { return is_digit(c) || is_upper(c) || is_lower(c); }
constexpr bool is_word_char(char c) { return is_alnum(c) || c == '_'; }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

// True if the text is not empty, and has only letters, digits and `_`.
bool is_word(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <typename Range, typename Item>
bool has(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

// Every key of every JSON file comes through here. Spelled out at each call, with the choices
// known, a comparison takes a few instructions.
[[gnu::always_inline]] inline bool is_one_of(std::string_view text,
                                             std::initializer_list<std::string_view> choices) {
  bool is_found = false;
#pragma GCC unroll 16
  for (const std::string_view choice : choices) {
    is_found = is_found || (text.size() == choice.size() && text.starts_with(choice));
  }
  return is_found;
}

template <typename Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string joined;
  std::string_view gap;
  for (const auto& part : parts) {
    joined.append(gap).append(part);
    gap = separator;
  }
  return joined;
}

template <typename Items>
void append(Items& all, Items more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

template <typename Item>
void sort_unique(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);

// Cuts at any of `separators`, and drops empty parts.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::optional<uint64_t> parse_number(std::string_view digits);
std::string hex(Bytes bytes);
void append_hex(std::string& text, Bytes bytes);
std::string human_size(uint64_t bytes);

// Returns text such as "1 file" or "2 files".
std::string counted(uint64_t count, std::string_view noun);

// Lists at most `most` names, as in "a, b and 3 more".
std::string some_of(const Strings& names, size_t most);

// Removes one UTF-8 character from the front of the text, and returns it. If the text starts with
// invalid UTF-8, removes one byte and returns nothing.
std::optional<char32_t> take_character(std::string_view& text);

// Escapes whatever a terminal would act on or garble.
std::string printable(std::string_view text);

// Returns the choice that `word` most likely misspells, or empty text if none is close.
std::string closest_word(std::string_view word, const Strings& choices);

// A failed download often leaves an empty file, a Git LFS pointer or an HTML page. Given a file's
// first bytes, this says which of those it is, or returns empty text.
std::string impostor_description(Bytes head);

}  // namespace opkg
