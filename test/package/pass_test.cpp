#include "package/pass.h"

#include "base/disk_call.h"
#include "base/progress.h"
#include "container/compression.h"
#include "package/scan.h"
#include "support/sandbox.h"

namespace test {

TEST_CASE_METHOD(Sandbox, "progress: it moves while one large file is read and worked on") {
  ok("truncate -s 40M large");
  const opkg::Entries entries = {opkg::disk_entry(path("large"), "large")};
  std::vector<uint64_t> seen;
  const auto look = [&] { seen.push_back(opkg::progress.done); };
  opkg::disk_fault = [&](std::string_view call) {
    if (call == "pread" || call == "pwrite") look();
    return 0;
  };
  opkg::for_each_file(entries, {}, [&](const opkg::Visit& file) {
    look();
    opkg::digest_of(file.bytes);
    opkg::File::create(path("copy"), "copy", false).write_at(0, file.bytes);
    opkg::Compressor compressor(*opkg::written_compressions().front(), [](opkg::Bytes) {});
    look();
    compressor.write(file.bytes.substr(0, 1 << 20));
    look();
  });
  opkg::disk_fault = nullptr;
  look();

  INFO(Catch::Detail::stringify(seen));
  CHECK(seen.size() >= 10);
  CHECK(std::ranges::adjacent_find(seen, std::greater_equal()) == seen.end());
  CHECK(seen.back() == entries.front().size);
}

TEST_CASE("progress: a file that cannot be read counts as done") {
  const opkg::Entries entries = {{.path = "a", .size = 7, .problem = "it is gone"}};
  opkg::for_each_file(entries, {.on_unreadable = [](const opkg::Entry&, const std::string&) {}},
                      [](const opkg::Visit&) {});
  CHECK(opkg::progress.done == 7);
}

}  // namespace test
