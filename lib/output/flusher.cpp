#include "output/flusher.h"

#include <unistd.h>

#include <utility>

#include "base/parallel.h"

namespace opkg {
namespace {

constexpr size_t kMostFlushedSingly = 64;
constexpr size_t kFilesForEarlyFlush = 2048;

// Most descriptors are left to the job.
size_t most_waiting_files() { return sysconf(_SC_OPEN_MAX) / 16; }

}  // namespace

void Flusher::add(File file, uint64_t device, const std::string& folder) {
  std::unique_lock lock(mutex_);
  if (!folders_.contains(device)) folders_.emplace(device, File::open_folder(folder));
  const bool may_be_few = ++count_ <= kMostFlushedSingly;
  if (may_be_few && waiting_.size() < most_waiting_files()) {
    waiting_.push_back(std::move(file));
    return;
  }
  if (count_ % kFilesForEarlyFlush == 0) flush_early(folders_.at(device));
  lock.unlock();
  if (may_be_few) file.sync();
  file.close();
}

void Flusher::flush_early(const File& folder) {
  if (early_flush_.valid()) {
    if (early_flush_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    // A failed write is reported to only one flush, so each one's result counts.
    early_flush_.get();
  }
  early_flush_ = start_task([&folder] { folder.sync_file_system(); });
}

void Flusher::finish() {
  const bool are_few = std::exchange(count_, 0) <= kMostFlushedSingly;
  if (early_flush_.valid()) early_flush_.get();
  std::vector<File> files = std::exchange(waiting_, {});
  parallel_for(files.size(), [&](size_t, size_t index) {
    if (are_few) files[index].sync();
    files[index].close();
  });
  for (const auto& [device, folder] : std::exchange(folders_, {})) {
    if (!are_few) folder.sync_file_system();
  }
}

}  // namespace opkg
