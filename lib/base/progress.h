#pragma once

#include <atomic>
#include <cstdint>

namespace opkg {

// How far the current step is. Jobs write it, and whoever owns the terminal may show it.
struct Progress {
  std::atomic<const char*> step{"reading"};
  std::atomic<uint64_t> done{0};
  std::atomic<uint64_t> total{0};  // 0 when it is not known

  void begin(const char* name, uint64_t amount) {
    step = name;
    done = 0;
    total = amount;
  }
  void advance(uint64_t amount) { done.fetch_add(amount, std::memory_order_relaxed); }
};

inline Progress progress;

// One file's part of the step, which it earns bit by bit while this thread works on it. Nobody
// knows ahead how often its bytes will be gone through, so each time earns half of what is left.
class FileProgress {
 public:
  explicit FileProgress(uint64_t size);
  FileProgress(const FileProgress&) = delete;
  FileProgress& operator=(const FileProgress&) = delete;
  ~FileProgress();

  // For the loops that read, write, hash or compress. It does nothing outside a file's work.
  static void note_handled(uint64_t bytes);

 private:
  FileProgress* outer_;
  uint64_t size_;
  uint64_t handled_ = 0;
  uint64_t earned_ = 0;
};

}  // namespace opkg
