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

void Flusher::watch(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  if (watched_.contains(folder)) return;
  File opened = File::open_folder(folder);
  const uint64_t device = opened.stamp().id.device;
  folder_by_device_.try_emplace(device, std::move(opened));
  watched_.insert(folder);
}

void Flusher::add(File file) {
  std::unique_lock lock(mutex_);
  const bool may_be_few = ++count_ <= kMostFlushedSingly;
  if (may_be_few && waiting_.size() < most_waiting_files()) {
    waiting_.push_back(std::move(file));
    return;
  }
  if (count_ % kFilesForEarlyFlush == 0) flush_early();
  lock.unlock();
  if (may_be_few) file.sync();
  file.close();
}

void Flusher::flush_early() {
  if (early_flush_.valid()) {
    if (early_flush_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    // A failed write is reported to only one flush, so each one's result counts.
    early_flush_.get();
  }
  std::vector<const File*> folders;
  folders.reserve(folder_by_device_.size());
  for (const auto& [device, folder] : folder_by_device_) folders.push_back(&folder);
  early_flush_ = start_task([folders] {
    for (const File* const folder : folders) folder->sync_file_system();
  });
}

void Flusher::finish() {
  const bool are_few = std::exchange(count_, 0) <= kMostFlushedSingly;
  if (early_flush_.valid()) early_flush_.get();
  std::vector<File> files = std::exchange(waiting_, {});
  parallel_for(files.size(), [&](size_t, size_t index) {
    if (are_few) files[index].sync();
    files[index].close();
  });
  if (!are_few) flush_file_systems();
}

void Flusher::flush_file_systems() {
  for (const auto& [device, folder] : folder_by_device_) folder.sync_file_system();
}

}  // namespace opkg
