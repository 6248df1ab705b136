#include "base/json_scan.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"

namespace opkg {
namespace {

double value_of(std::string_view number) {
  return std::strtod(std::string(number).c_str(), nullptr);
}

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these methods.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  Handler(const std::function<void(const JsonEvent&)>& visit, Bytes text)
      : visit_(visit), has_escapes_(contains(text, "\\")), keys_(kUsualDepth) {}

  bool Null() { return emit(JsonKind::null, {}); }
  bool Bool(bool value) { return emit(JsonKind::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, unsigned size, bool) {
    const std::string_view number(text, size);
    // RapidJSON also takes the likes of Inf and NInf, which nothing else reads.
    if (std::ranges::any_of(number, [](char c) { return c == 'I' || c == 'N'; })) {
      if (!is_one_of(number, {"NaN", "Infinity", "-Infinity"})) {
        return stop(format("{} is not a number", number));
      }
      flaw_ = number == "NaN" ? JsonFlaw::nan : JsonFlaw::infinity;
    } else if (size > 4 && std::isinf(value_of(number))) {
      flaw_ = JsonFlaw::huge_number;
    }
    return emit(JsonKind::number, number);
  }
  bool String(const char* text, unsigned size, bool) {
    note_surrogate({text, size});
    return emit(JsonKind::string, {text, size});
  }
  bool Key(const char* text, unsigned size, bool) {
    note_surrogate({text, size});
    keys_[depth_ - 1] = {text, size};
    return true;
  }
  bool StartObject() { return enter(JsonKind::object); }
  bool StartArray() { return enter(JsonKind::array); }
  bool EndObject(unsigned) { return leave(); }
  bool EndArray(unsigned) { return leave(); }
  // NOLINTEND(readability-identifier-naming)

  // Why it stopped the parser, or empty.
  const std::string& objection() const { return objection_; }
  JsonFlaw flaw() const { return flaw_; }

 private:
  static constexpr size_t kUsualDepth = 8;

  // RapidJSON turns the escape of a pair's second half, if it stands alone, into these bytes.
  void note_surrogate(std::string_view text) {
    for (size_t at = has_escapes_ ? text.find('\xED') : std::string_view::npos;
         at < text.size() - 1; at = text.find('\xED', at + 1)) {
      if (static_cast<unsigned char>(text[at + 1]) >= 0xA0) flaw_ = JsonFlaw::lone_surrogate;
    }
  }
  bool stop(std::string cause) {
    objection_ = std::move(cause);
    return false;
  }
  bool emit(JsonKind kind, std::string_view text) {
    // A value of two bytes can cost its reader a hundred.
    if (++values_ > limits.json_values) {
      return stop(format("it holds more than the limit of {} values (see --max-json-values)",
                         limits.json_values));
    }
    visit_({{keys_.data(), depth_}, kind, text});
    return true;
  }
  bool enter(JsonKind kind) {
    if (depth_ >= limits.json_depth) {
      return stop(
          format("it nests deeper than the limit of {} (see --max-json-depth)", limits.json_depth));
    }
    if (!emit(kind, {})) return false;
    if (depth_ == keys_.size()) keys_.emplace_back();
    keys_[depth_++] = {};
    return true;
  }
  bool leave() {
    --depth_;
    return true;
  }

  const std::function<void(const JsonEvent&)>& visit_;
  bool has_escapes_;
  // They point into the text, and so are valid only if that is parsed in place.
  std::vector<std::string_view> keys_;
  size_t depth_ = 0;
  uint64_t values_ = 0;
  std::string objection_;
  JsonFlaw flaw_ = JsonFlaw::none;
};

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these methods.
class PieceStream {
 public:
  using Ch = char;

  explicit PieceStream(const std::function<Bytes(uint64_t)>& piece_at) : piece_at_(piece_at) {
    const Bytes first = piece_at(0);
    rest_ = without_bom(first);
    offset_ = first.size() - rest_.size();
  }

  char Peek() {
    if (rest_.empty()) rest_ = piece_at_(offset_);
    return rest_.empty() ? '\0' : rest_.front();
  }
  char Take() {
    const char next = Peek();
    if (rest_.empty()) return next;
    rest_.remove_prefix(1);
    ++offset_;
    return next;
  }
  size_t Tell() const { return offset_; }
  // RapidJSON calls these only when it parses in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char) {}
  static size_t PutEnd(char*) { return 0; }
  // NOLINTEND(readability-identifier-naming)

 private:
  const std::function<Bytes(uint64_t)>& piece_at_;
  Bytes rest_;
  uint64_t offset_ = 0;
};

// True for ASCII without the control codes from 0x18 to 0x1F. RapidJSON 1.1.0 lets some of those
// pass in a string, unless it is checking the encoding too.
bool is_plain_ascii(Bytes text) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t bits = 0;
  const auto add = [&](uint64_t word) {
    bits |= word | (((word ^ (0x18 * kEachByte)) & (0xF8 * kEachByte)) - kEachByte);
  };
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    add(word);
  }
  for (const char c : text) add(static_cast<unsigned char>(c));
  return (bits & (0x80 * kEachByte)) == 0;
}

std::string cause_of(rapidjson::ParseErrorCode code, bool at_end) {
  if (at_end) return "it is cut short";
  if (code == rapidjson::kParseErrorNone) return "a NUL byte follows the value";
  if (code == rapidjson::kParseErrorStringInvalidEncoding) return "the text is not UTF-8";
  std::string cause = lower(rapidjson::GetParseError_En(code));
  if (cause.ends_with('.')) cause.pop_back();
  return cause;
}

[[noreturn]] void fail(Bytes text, size_t offset, rapidjson::ParseErrorCode code,
                       const std::string& objection) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      has(text.substr(0, 2), '\0')) {
    throw FormatError("not valid JSON: it is UTF-16 or binary data, and must be saved as UTF-8");
  }
  if (const std::string impostor = impostor_description(text); !impostor.empty()) {
    throw FormatError(format("not valid JSON: {}", impostor));
  }
  const Bytes before = text.substr(0, offset);
  const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
  throw FormatError(format("not valid JSON at line {}, column {}: {}",
                           std::ranges::count(before, '\n') + 1, column,
                           objection.empty() ? cause_of(code, offset >= text.size()) : objection));
}

JsonFlaw scan_text(Bytes text, const std::function<void(const JsonEvent&)>& visit,
                   bool allows_trailing_text) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag;
  text = without_bom(text);
  // Parsing a copy in place is quicker than copying each string out, byte by byte.
  // The parser may read up to 16 bytes past the end.
  std::string copy;
  copy.reserve(text.size() + 32);
  copy = text;
  rapidjson::InsituStringStream stream(copy.data());
  Handler handler(visit, text);
  rapidjson::Reader reader;
  // Checking UTF-8 takes a third of the parser's time, and nearly all of these files are ASCII.
  const rapidjson::ParseResult result =
      is_plain_ascii(text)
          ? reader.Parse<kFlags>(stream, handler)
          : reader.Parse < kFlags | rapidjson::kParseValidateEncodingFlag > (stream, handler);
  const bool has_trailing_text =
      result.IsError() ? result.Code() == rapidjson::kParseErrorDocumentRootNotSingular
                       : stream.Tell() != text.size();
  // The bytes of UTF-16 can start with a digit, and so pass for a number with text after it.
  if (has_trailing_text && allows_trailing_text && trim(text).starts_with('{')) {
    return std::max(handler.flaw(), JsonFlaw::trailing_text);
  }
  if (result.IsError()) {
    // RapidJSON points at the start of a string that never ends.
    const bool ran_out = result.Code() == rapidjson::kParseErrorStringMissQuotationMark &&
                         text.find('\0') == Bytes::npos;
    fail(text, ran_out ? text.size() : result.Offset(), result.Code(), handler.objection());
  }
  if (stream.Tell() != text.size()) fail(text, stream.Tell(), result.Code(), handler.objection());
  return handler.flaw();
}

}  // namespace

std::optional<int64_t> JsonEvent::as_integer() const {
  if (kind == JsonKind::boolean) return text == "true" ? 1 : 0;
  if (kind != JsonKind::number) return std::nullopt;
  int32_t small = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), small);
  if (error == std::errc() && end == text.end()) return small;
  const double value = value_of(text);
  return std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : INT64_MAX;
}

std::string_view flaw_name(JsonFlaw flaw) {
  constexpr std::array kNames = {"",
                                 "text after its value",
                                 "NaN",
                                 "Infinity",
                                 "a number beyond the range of double",
                                 "a lone surrogate"};
  return kNames.at(static_cast<size_t>(flaw));
}

void scan_json(Bytes text, const std::function<void(const JsonEvent&)>& visit) {
  scan_text(text, visit, false);
}

JsonFlaw scan_flawed_json(Bytes text, const std::function<void(const JsonEvent&)>& visit) {
  return scan_text(text, visit, true);
}

void require_json(const std::function<Bytes(uint64_t)>& piece_at) {
  constexpr unsigned kFlags = rapidjson::kParseValidateEncodingFlag |
                              rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag;
  const std::function<void(const JsonEvent&)> ignore = [](const JsonEvent&) {};
  PieceStream stream(piece_at);
  Handler handler(ignore, "");
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, handler);
  const bool is_at_end = piece_at(stream.Tell()).empty();
  if (!result.IsError() && is_at_end) return;
  const std::string& objection = handler.objection();
  throw FormatError(format("not valid JSON at byte {}: {}", stream.Tell() + 1,
                           objection.empty() ? cause_of(result.Code(), is_at_end) : objection));
}

}  // namespace opkg
