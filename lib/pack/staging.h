#pragma once

#include <optional>

#include "output/outputs.h"
#include "output/rebuild.h"
#include "output/tree_writer.h"
#include "package/scan.h"

namespace opkg {

// The copy of the vendor tree in <base>/<vendor>. The smallest folder that holds every difference
// is written anew and swapped in whole.
class StagedTree {
 public:
  // Refuses a folder that holds an input, or anything that packing does not put there.
  StagedTree(std::string folder, const Package& package);

  // Works out what is out of date, and tells `rebuild` if anything is.
  void compare(Rebuild& rebuild);
  void begin(Outputs& outputs);
  // From any thread.
  void write(const Visit& file, Rebuild& rebuild) const;

 private:
  [[noreturn]] void refuse_foreign(std::string_view path) const;
  void refuse_inputs() const;
  void mark_stale(std::string_view path);

  std::string folder_;
  const Entries& entries_;
  Scan present_;
  std::optional<std::string> stale_folder_;
  std::optional<TreeWriter> writer_;
};

}  // namespace opkg
