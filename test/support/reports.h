#pragma once

#include "support/sandbox.h"

namespace test {

// A command's --json output, as read by a parser that is not opkg's.
class JsonReport {
 public:
  JsonReport(const Sandbox& box, const std::string& command, int exit_code = 0);

  // The value at a JSON pointer: a string as it is, anything else as compact JSON.
  std::string operator[](const std::string& pointer) const;
  // One key of each item of the list at a pointer.
  Strings each(const std::string& pointer, const std::string& key) const;
  // Sorted, without repeats.
  Strings finding_ids() const;

 private:
  std::string text_;
};

}  // namespace test
