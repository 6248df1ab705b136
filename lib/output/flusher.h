#pragma once

#include <future>
#include <map>
#include <mutex>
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
  // Takes a file that is completely written, with its device and folder, and closes it now or in
  // finish(). It may be called from any thread.
  void add(File file, uint64_t device, const std::string& folder);
  // Returns once all those files are on the disk.
  void finish();

 private:
  void flush_early(const File& folder);

  std::mutex mutex_;
  size_t count_ = 0;
  // The first files wait here until it is known whether they are few.
  std::vector<File> waiting_;
  // One for each device. Linux reports a failed write for sure only to a descriptor that was open
  // by then.
  std::map<uint64_t, File> folders_;
  std::future<void> early_flush_;  // last, so that it ends before its folder is closed
};

}  // namespace opkg
