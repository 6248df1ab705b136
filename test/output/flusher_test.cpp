#include "output/flusher.h"

#include <atomic>

#include "base/disk_call.h"
#include "support/sandbox.h"

namespace test {

TEST_CASE_METHOD(Sandbox, "flush: few files go singly and many at once, and any failure counts") {
  const auto [files, call, calls] = GENERATE(table<size_t, std::string, size_t>(
      {{64, "fsync", 64}, {65, "syncfs", 1}, {2100, "syncfs", 2}}));
  write("file", "");
  const auto flush = [&, files = files, call = call](size_t failing) {
    std::atomic<size_t> made = 0;
    opkg::disk_fault = [&](std::string_view name) {
      return name == call && ++made == failing ? EIO : 0;
    };
    std::string error;
    try {
      opkg::Flusher flusher;
      for (size_t count = 0; count < files; ++count) flusher.add(path("file"), "name");
      flusher.finish();
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    opkg::disk_fault = nullptr;
    return std::pair(made.load(), error);
  };
  CHECK(flush(0) == std::pair(calls, std::string()));
  CHECK_THAT(flush(1).second, Contains("Input/output error"));
  CHECK_THAT(flush(calls).second, Contains("Input/output error"));
}

}  // namespace test
