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

}  // namespace opkg
