#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "base/json_scan.h"

namespace opkg {

// A JSON value that keeps its keys in order, and prints exactly as Python's json module does. CANN
// writes its index files with Python, and opkg's must equal them byte for byte.
class Json {
 public:
  struct Member;

  Json();
  // NOLINTBEGIN(google-explicit-constructor): these let a document read like a literal.
  Json(std::string_view text);
  Json(const std::string& text);
  Json(const char* text);
  Json(bool value);
  template <std::integral Integer>
  Json(Integer value) : kind_(JsonKind::number), text_(std::to_string(value)) {}
  // NOLINTEND(google-explicit-constructor)

  static Json object(std::initializer_list<Member> members = {});
  static Json array();
  template <typename Range>
  static Json array_of(const Range& items);
  // Returns a JSON string, or null if the text is empty.
  static Json text_or_null(std::string_view text);
  static Json parse(Bytes text);
  // Wraps text that dump() gave, to be printed unchanged inside a larger value. The text takes far
  // less memory than its tree.
  static Json dumped(std::string text);

  JsonKind kind() const { return kind_; }
  bool is_null() const { return kind_ == JsonKind::null; }
  // True if Python would take the value for true: it is not null, false, zero or empty.
  bool is_truthy() const;
  // Returns a string's content, or empty text for any other kind of value.
  std::string_view string() const;
  // An object's members, or an array's items with empty keys.
  const std::vector<Member>& members() const { return members_; }

  const Json* find(std::string_view key) const;
  // Returns a JSON null if the key is missing.
  const Json& operator[](std::string_view key) const;

  // Replaces the key's value in place, or adds it last.
  Json& set(std::string_view key, Json value);
  // Adds a key that the caller knows to be new, which spares the search that set() makes.
  Json& add(std::string_view key, Json value);
  void set_unless_null(std::string_view key, const Json& value);
  void erase(std::string_view key);
  Json& push(Json value);

  // Prints the value in ASCII, with no final newline. `level` is its depth in a larger text.
  std::string dump(size_t indent, size_t level = 0) const;

 private:
  class Printer;

  void merge_repeated_keys();

  JsonKind kind_ = JsonKind::null;
  std::string text_;
  std::vector<Member> members_;
};

struct Json::Member {
  std::string key;
  Json value;
};

template <typename Range>
Json Json::array_of(const Range& items) {
  Json list = array();
  for (const auto& item : items) list.push(item);
  return list;
}

}  // namespace opkg
