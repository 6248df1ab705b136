#include "base/json.h"

#include <llvm/ADT/SmallString.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <unordered_map>

#include "base/error.h"

namespace opkg {
namespace {

// Making room for this many at once spares most objects all growing. Only a small text can afford
// that, since room that is left over may be five times its tree.
constexpr size_t kUsualMembers = 8;
constexpr size_t kSmallText = size_t{64} << 10;

// Returns the text that Python prints after it has read this number.
std::string python_number(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c == '-' || is_digit(c); })) {
    return std::string(text == "-0" ? "0" : text);
  }
  const double value = std::strtod(std::string(text).c_str(), nullptr);
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  // fmt chooses the same digits and the same switch to an exponent, but leaves out ".0".
  std::string digits = format("{}", value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return digits;
}

std::string escape_of(char32_t character) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  constexpr std::string_view kNames = "\"\\bfnrt";
  const size_t named =
      character < 0x80 ? kNamed.find(static_cast<char>(character)) : std::string_view::npos;
  if (named != std::string_view::npos) return {'\\', kNames[named]};
  if (character < 0x10000) return format("\\u{:04x}", uint32_t{character});
  const uint32_t rest = character - 0x10000;
  return format("\\u{:04x}\\u{:04x}", 0xd800 + (rest >> 10), 0xdc00 + (rest & 0x3ff));
}

constexpr auto kIsPlain = [] {
  std::array<bool, UINT8_MAX + 1> is_plain = {};
  for (size_t c = ' '; c <= '~'; ++c) is_plain[c] = c != '"' && c != '\\';
  return is_plain;
}();

}  // namespace

Json::Json() = default;
Json::Json(std::string_view text) : kind_(JsonKind::string), text_(text) {}
Json::Json(const std::string& text) : Json(std::string_view(text)) {}
Json::Json(const char* text) : Json(std::string_view(text)) {}
Json::Json(bool value) : kind_(JsonKind::boolean), text_(value ? "true" : "false") {}

Json Json::text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json Json::object(std::initializer_list<Member> members) {
  Json value;
  value.kind_ = JsonKind::object;
  value.members_ = members;
  return value;
}

Json Json::array() {
  Json value;
  value.kind_ = JsonKind::array;
  return value;
}

Json Json::dumped(std::string text) {
  Json value;
  value.kind_ = JsonKind::number;
  value.text_ = std::move(text);
  return value;
}

Json Json::parse(Bytes text) {
  Json root;
  std::vector<Json*> open;
  // dump() indents each value by its depth, so a small file with many deep values would print as a
  // huge one. The sum of the depths is therefore limited. The fixed part of the limit leaves room
  // for one chain of the greatest depth allowed.
  uint64_t indents_left = (uint64_t{4} << 20) + (8 * text.size());
  scan_json(text, [&](const JsonEvent& event) {
    if (event.keys.size() > indents_left) throw FormatError("it has too many deeply nested values");
    indents_left -= event.keys.size();
    open.resize(event.keys.size());
    Json* value = &root;
    if (!open.empty()) {
      Json& parent = *open.back();
      if (parent.kind_ == JsonKind::object && text.size() <= kSmallText) {
        parent.members_.reserve(kUsualMembers);
      }
      Member& member = parent.members_.emplace_back();
      member.key = event.keys.back();
      value = &member.value;
    }
    value->kind_ = event.kind;
    if (event.kind == JsonKind::number) {
      value->text_ = python_number(event.text);
    } else if (!event.text.empty()) {
      value->text_ = event.text;
    }
    open.push_back(value);
  });
  root.merge_repeated_keys();
  return root;
}

// As in Python, a repeated key keeps its first place and takes its last value.
void Json::merge_repeated_keys() {
  for (Member& member : members_) member.value.merge_repeated_keys();
  if (kind_ != JsonKind::object || members_.size() < 2) return;
  llvm::SmallVector<size_t, 32> hashes;
  for (const Member& member : members_) hashes.push_back(std::hash<std::string>()(member.key));
  std::ranges::sort(hashes);
  if (std::ranges::adjacent_find(hashes) == hashes.end()) return;

  std::unordered_map<std::string, size_t> places;
  std::vector<Member> merged;
  for (Member& member : members_) {
    const auto [place, is_new] = places.try_emplace(member.key, merged.size());
    if (is_new) merged.emplace_back();
    merged[place->second] = std::move(member);
  }
  members_ = std::move(merged);
}

bool Json::is_truthy() const {
  if (kind_ == JsonKind::string) return !text_.empty();
  return !members_.empty() || !is_one_of(text_, {"", "false", "0", "0.0", "-0.0"});
}

std::string_view Json::string() const {
  return kind_ == JsonKind::string ? text_ : std::string_view();
}

const Json* Json::find(std::string_view key) const {
  if (kind_ != JsonKind::object) return nullptr;
  const auto found = std::ranges::find(members_, key, &Member::key);
  return found == members_.end() ? nullptr : &found->value;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  const Json* const value = find(key);
  return value != nullptr ? *value : null;
}

Json& Json::set(std::string_view key, Json value) {
  const auto found = std::ranges::find(members_, key, &Member::key);
  if (found != members_.end()) return found->value = std::move(value);
  return add(key, std::move(value));
}

Json& Json::add(std::string_view key, Json value) {
  return members_.emplace_back(Member{std::string(key), std::move(value)}).value;
}

void Json::set_unless_null(std::string_view key, const Json& value) {
  if (!value.is_null()) set(key, value);
}

void Json::erase(std::string_view key) {
  std::erase_if(members_, [&](const Member& member) { return member.key == key; });
}

Json& Json::push(Json value) { return members_.emplace_back(Member{{}, std::move(value)}).value; }

// A text is made of very short pieces. LLVM's buffer appends those in line, and std::string does
// not.
class Json::Printer {
 public:
  explicit Printer(size_t indent) : indent_(indent) {}

  std::string text() const { return std::string(out_); }

  void print(const Json& value, size_t level) {
    if (value.kind_ == JsonKind::string) {
      print_string(value.text_);
    } else if (value.kind_ == JsonKind::array || value.kind_ == JsonKind::object) {
      print_members(value, level);
    } else {
      out_ += value.is_null() ? std::string_view("null") : value.text_;
    }
  }

 private:
  void print_members(const Json& value, size_t level) {
    const bool is_object = value.kind_ == JsonKind::object;
    out_ += is_object ? '{' : '[';
    for (const Member& member : value.members_) {
      if (&member != value.members_.data()) out_ += ',';
      start_line(level + 1);
      if (is_object) {
        print_string(member.key);
        out_ += ": ";
      }
      print(member.value, level + 1);
    }
    if (!value.members_.empty()) start_line(level);
    out_ += is_object ? '}' : ']';
  }

  void start_line(size_t level) {
    out_ += '\n';
    out_.append(indent_ * level, ' ');
  }

  void print_string(std::string_view text) {
    out_ += '"';
    while (!text.empty()) {
      const size_t plain =
          std::ranges::find_if_not(text, [](unsigned char c) { return kIsPlain[c]; }) -
          text.begin();
      out_ += text.substr(0, plain);
      text.remove_prefix(plain);
      if (!text.empty()) out_ += escape_of(take_character(text).value_or(0xfffd));
    }
    out_ += '"';
  }

  size_t indent_;
  llvm::SmallString<4096> out_;
};

std::string Json::dump(size_t indent, size_t level) const {
  Printer printer(indent);
  printer.print(*this, level);
  return printer.text();
}

}  // namespace opkg
