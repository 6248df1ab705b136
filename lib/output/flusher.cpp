#include "output/flusher.h"

#include <unistd.h>

#include <utility>

#include "base/disk_call.h"
#include "base/error.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"

namespace opkg {
namespace {

constexpr size_t kMostFlushedSingly = 64;
constexpr size_t kFilesForEarlyFlush = 2048;

}  // namespace

void flush_file_systems(const std::set<std::string>& folders) {
  std::set<uint64_t> devices;
  for (const std::string& path : folders) {
    const File folder = File::open_folder(path);
    if (devices.insert(folder.stamp().id.device).second &&
        disk_call("syncfs", syncfs, folder.descriptor()) != 0) {
      throw_system_error(path, "write to it");
    }
  }
}

void Flusher::add(const std::string& path, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const std::string& folder = *folders_.insert(folder_of(path)).first;
  if (++count_ <= kMostFlushedSingly) first_files_.emplace_back(path, name);
  if (count_ % kFilesForEarlyFlush != 0) return;
  if (early_flush_.valid()) {
    if (early_flush_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    // Linux reports a failed write to only one flush, so each one's result counts.
    early_flush_.get();
  }
  early_flush_ = start_task([folder] { flush_file_systems({folder}); });
}

void Flusher::finish() {
  const auto files = std::exchange(first_files_, {});
  const auto folders = std::exchange(folders_, {});
  if (std::exchange(count_, 0) > kMostFlushedSingly) {
    if (early_flush_.valid()) early_flush_.get();
    flush_file_systems(folders);
    return;
  }
  parallel_for(files.size(), [&](size_t, size_t index) {
    const auto& [path, name] = files[index];
    File::open(path, name).sync();
  });
}

}  // namespace opkg
