#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "base/json_scan.h"

namespace opkg {

// A JSON value that keeps its keys in order and prints exactly as Python's json module does,
// which is what makes index files equal CANN's byte for byte.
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
  // Null for empty text.
  static Json text_or_null(std::string_view text);
  static Json parse(Bytes text);
  // Text from dump(), to be printed as it is. It takes far less memory than the tree did.
  static Json dumped(std::string text);

  JsonKind kind() const { return kind_; }
  bool is_null() const { return kind_ == JsonKind::null; }
  // Python's truth: not null, false, zero or empty.
  bool is_truthy() const;
  // A string's content; empty for any other kind.
  std::string_view string() const;
  // An object's members, or an array's items with empty keys.
  const std::vector<Member>& members() const { return members_; }

  const Json* find(std::string_view key) const;
  // Null if the key is missing.
  const Json& operator[](std::string_view key) const;

  // Replaces the key's value in place, or adds it last.
  Json& set(std::string_view key, Json value);
  // For a key that is known to be new, which spares the search.
  Json& add(std::string_view key, Json value);
  void set_unless_null(std::string_view key, const Json& value);
  void erase(std::string_view key);
  Json& push(Json value);

  // ASCII only, with no final newline. `level` is how deep the value sits in a larger text.
  std::string dump(size_t indent, size_t level = 0) const;

 private:
  void dump_to(std::string& out, size_t indent, size_t level) const;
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
