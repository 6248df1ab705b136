#include "output/flusher.h"

#include <atomic>

#include "base/disk_call.h"
#include "support/all.h"

namespace test {

TEST_CASE_METHOD(Sandbox, "flush: few files go singly and many at once, and any failure counts") {
  struct Case {
    size_t files;
    size_t devices;
    std::string_view call;
    size_t calls;
  };
  const Case expected = GENERATE(Case{64, 2, "fsync", 64}, Case{65, 1, "syncfs", 1},
                                 Case{65, 2, "syncfs", 2}, Case{2100, 1, "syncfs", 2});
  write("other/file", "");
  const auto flush = [&](size_t failing) {
    std::atomic<size_t> made = 0;
    opkg::disk_fault = [&](std::string_view call) {
      return call == expected.call && ++made == failing ? EIO : 0;
    };
    std::string error;
    try {
      opkg::Flusher flusher;
      for (const std::string& folder : {path(""), path("other")}) flusher.watch(folder);
      if (expected.devices == 2) flusher.watch("/proc");
      for (size_t count = 0; count < expected.files; ++count) {
        flusher.add(opkg::File::open(path("other/file")));
      }
      flusher.finish();
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    opkg::disk_fault = nullptr;
    return std::pair(made.load(), error);
  };
  CHECK(flush(0) == std::pair(expected.calls, std::string()));
  CHECK_THAT(flush(1).second, Contains("Input/output error"));
  CHECK_THAT(flush(expected.calls).second, Contains("Input/output error"));
}

TEST_CASE_METHOD(WithTree,
                 "flush: a file system is flushed through a descriptor older than the writes") {
  const std::string command =
      GENERATE("install tree --install-path $PWD/opp", "extract tree -o out");
  ok("opkg " + command);
  ok("ASAN_OPTIONS=detect_leaks=0 strace -qq -o calls -e trace=openat,pwrite64,syncfs opkg " +
     command + " -j 1");
  CHECK(ok(R"(awk -F '[()]' '/^openat/ { sub(/.* = /, ""); writes_before[$0] = writes + 0 }
                /^pwrite64/ { ++writes }
                /^syncfs/ { print (writes > 0), writes_before[$2] }' calls)") == "1 0\n");
}

TEST_CASE_METHOD(WithTree, "flush: with few descriptors, each of a few files is still flushed") {
  const std::string soc = tree.op("Mul", k910b, 12).binary() + "/ascend910b";
  ok(format("sed -i s/filePath/other/ {}/*/*.json", soc));
  ok("ulimit -n 48; ASAN_OPTIONS=detect_leaks=0 strace -qq -y -o calls -e trace=fsync opkg index "
     "-j 1 -s ascend910b " +
     soc);
  CHECK(ok("sort -u calls | wc -l") == ok(format("ls {}/*/*.json | wc -l", soc)));
}

}  // namespace test
