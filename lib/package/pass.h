#pragma once

#include <functional>

#include "package/entry.h"

namespace opkg {

// One file, as the pass hands it over. `bytes` is valid only during the call. A large file is not
// in memory unless the visitor asks for all of it.
struct Visit {
  size_t worker;
  size_t index;
  const Entry& entry;
  const FileBytes& bytes;
  bool was_recalled = false;
};

using Batches = std::vector<std::vector<size_t>>;

// A pass is one walk over a package's files. Reading them is most of a job's cost, so a job reads
// each file once, and checks, hashes and writes those same bytes. What was checked is then also
// exactly what was written. This struct says which files a pass reads, and how.
struct Pass {
  const char* step = "reading";
  // Visits one file at a time and in order, as the writer of a stream needs them. The reading and
  // `prepare` still run on all cores.
  bool is_in_order = false;
  // Sees each file too, on any thread. That is before the visitor does, unless the pass is in
  // order.
  std::function<void(const Visit&)> prepare;
  // Chooses the entries to read. If it is unset, all are read.
  std::function<bool(size_t index)> wanted;
  // If set, this replaces `wanted`. It lists the entries to read, in batches that each go to one
  // worker, in order.
  std::optional<Batches> batches;
  // Is asked before each read, and may return the entry's bytes from a cheaper place.
  std::function<std::optional<Bytes>(size_t worker, size_t index)> recall;
  // Takes the entries that cannot be read. If unset, the first of them ends the pass.
  std::function<void(const Entry&, const std::string& cause)> on_unreadable;
};

// Reads the files on all cores, with a bound on the bytes held at any moment.
void for_each_file(const Entries& entries, const Pass& pass,
                   const std::function<void(const Visit&)>& visit);

}  // namespace opkg
