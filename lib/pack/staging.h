#pragma once

#include <future>
#include <optional>

#include "output/rebuild.h"
#include "output/transaction.h"
#include "output/tree_writer.h"
#include "package/scan.h"

namespace opkg {

// The copy of the vendor tree in <base>/<vendor>, which CANN's build expects beside the archive.
// It is never edited in place: the smallest folder that holds every difference is written anew, and
// the transaction swaps that in whole.
class StagedTree {
 public:
  // With an empty `folder`, nothing is staged.
  StagedTree(std::string folder, const Package& package);

  // Looks at what is there. Refuses a folder that holds an input, or a file of the user's.
  void list();
  // The same on another thread, for compare() to wait for.
  void start_listing();
  // Works out what is out of date, and tells `rebuild` if anything is. A second call does nothing.
  void compare(Rebuild& rebuild);
  void begin(Transaction& transaction);
  // True if the pass must bring this entry to write().
  bool needs(const Entry& entry) const;
  // From any thread.
  void write(const Visit& file, Rebuild& rebuild) const;

 private:
  void mark_stale(std::string_view path);

  std::string folder_;
  const Package& package_;
  const Entries& entries_;
  bool exists_ = false;
  Scan present_;
  std::optional<std::string> stale_folder_;
  std::optional<TreeWriter> writer_;
  std::future<void> listing_;  // last, so that it ends before what it fills
};

}  // namespace opkg
