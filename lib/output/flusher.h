#pragma once

#include <future>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "base/file.h"

namespace opkg {

// Gets new files onto the disk, so that a power cut cannot lose them.
//
// Flushing one file takes about a millisecond. Flushing a whole file system takes one call, but
// also waits for what other programs have written to it, so that is only for a job with many files.
// Such a job also has the disk work while it writes on, which leaves little to wait for at the end.
class Flusher {
 public:
  // Call this before anything is written in the folder. Linux reports a failed write for sure only
  // to a descriptor that was open by then. This and add() may be called from any thread.
  void watch(const std::string& folder);
  // Takes a file of a watched folder that is completely written, and closes it now or in finish().
  void add(File file);
  // Returns once all those files are on the disk.
  void finish();
  // Flushes whatever was written on the file systems of the watched folders.
  void flush_file_systems();

 private:
  void flush_early();

  std::mutex mutex_;
  size_t count_ = 0;
  // The first files wait here until it is known whether they are few.
  std::vector<File> waiting_;
  std::set<std::string> watched_;
  std::map<uint64_t, File> folder_by_device_;
  std::future<void> early_flush_;  // last, so that it ends before its folders are closed
};

}  // namespace opkg
