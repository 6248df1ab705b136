#pragma once

#include <functional>

#include "package/entry.h"

namespace opkg {

// One file, as the pass hands it over. `bytes` is valid during the call only.
struct Visit {
  size_t worker;
  size_t index;
  const Entry& entry;
  Bytes bytes;
};

struct Pass {
  const char* step = "reading";
  // One file after the other, for a writer of a stream.
  bool is_in_order = false;
  // Which entries to read; all of them if unset.
  std::function<bool(size_t index)> wanted;
  // Takes the entries that cannot be read. If unset, the first of them ends the pass.
  std::function<void(const Entry&, const std::string& cause)> on_unreadable;
};

// Reads each file once, on all cores, with a bound on the bytes held at any moment.
void for_each_file(const Entries& entries, const Pass& pass,
                   const std::function<void(const Visit&)>& visit);

}  // namespace opkg
