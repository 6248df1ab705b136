#pragma once

#include <future>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace opkg {

// Flushes each file system that holds one of these folders, with all that anybody wrote to it.
void flush_file_systems(const std::set<std::string>& folders);

// Gets new files onto the disk, so that a power cut cannot lose them.
//
// Flushing one file takes about a millisecond. Flushing a whole file system takes one call, but
// also waits for what other programs have written to it, so that is only for a job with many files.
// Such a job also has the disk work while it writes on, which leaves little to wait for at the end.
class Flusher {
 public:
  // Takes a file that is completely written, and which errors call `name`. It may be called from
  // any thread.
  void add(const std::string& path, const std::string& name);
  // Returns once all those files are on the disk.
  void finish();

 private:
  std::mutex mutex_;
  size_t count_ = 0;
  std::vector<std::pair<std::string, std::string>> first_files_;
  std::set<std::string> folders_;
  std::future<void> early_flush_;
};

}  // namespace opkg
