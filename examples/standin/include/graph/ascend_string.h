// A stand-in for CANN's header of this name, with only what generated code uses.
#pragma once

#include <string>

namespace ge {

class __attribute__((visibility("default"))) AscendString {
 public:
  AscendString() = default;
  AscendString(const char* text);  // NOLINT(google-explicit-constructor): nor is CANN's.

  const char* GetString() const;
  bool operator<(const AscendString& other) const;

 private:
  std::string text_;
};

}  // namespace ge
