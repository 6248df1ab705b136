#pragma once

#include "base/text.h"

namespace opkg {

struct Changes {
  Strings added;
  Strings removed;
  Strings changed;

  bool empty() const { return added.empty() && removed.empty() && changed.empty(); }
};

struct Difference {
  Changes vendors;
  Changes ops;
  Changes files;  // their paths start with the vendor
  uint64_t compared = 0;
  // What was left out of the comparison, because one of the two kinds cannot hold it.
  Strings notes;

  bool is_same() const { return vendors.empty() && files.empty(); }
};

Difference diff(const std::string& old_source, const std::string& new_source);

}  // namespace opkg
