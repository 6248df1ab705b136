#include "package/pass.h"

#include "base/disk_call.h"
#include "base/error.h"
#include "base/parallel.h"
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
    const opkg::Bytes bytes = file.bytes.whole();
    look();
    opkg::digest_of(bytes);
    opkg::File::create(path("copy"), "copy", false).write_at(0, bytes);
    opkg::Compressor compressor(*opkg::written_compressions().front(), [](opkg::Bytes) {});
    look();
    compressor.write(bytes.substr(0, 1 << 20));
    look();
  });
  opkg::disk_fault = nullptr;
  look();

  INFO(Catch::Detail::stringify(seen));
  CHECK(seen.size() >= 10);
  CHECK(std::ranges::adjacent_find(seen, std::greater_equal()) == seen.end());
  CHECK(seen.back() == entries.front().size);
}

TEST_CASE_METHOD(Sandbox, "pass: a large file comes in small pieces, and whole on request") {
  ok("seq 2500000 > large");
  const std::string content = read("large");
  const opkg::Entries entries = {opkg::disk_entry(path("large"), "large")};
  std::string joined;
  size_t largest = 0;
  opkg::for_each_file(entries, {}, [&](const opkg::Visit& file) {
    file.bytes.for_each_piece([&](opkg::Bytes piece) {
      joined += piece;
      largest = std::max(largest, piece.size());
    });
    CHECK(opkg::digest_of(file.bytes) == opkg::digest_of(content));
    CHECK((file.bytes.whole() == content));
  });
  CHECK((joined == content));
  CHECK(largest == size_t{1} << 20);
}

TEST_CASE_METHOD(Sandbox, "pass: a large file that is damaged or edited is unreadable") {
  ok("truncate -s 17M large");
  opkg::Entries entries = {opkg::disk_entry(path("large"), "large")};
  std::string cause;
  const opkg::Pass pass{
      .on_unreadable = [&](const opkg::Entry&, const std::string& why) { cause = why; }};
  SECTION("though nobody looks at it") {
    entries[0].expected_digest = opkg::Digest();
    opkg::for_each_file(entries, pass, [](const opkg::Visit&) {});
    CHECK_THAT(cause, Contains("manifest's hash"));
  }
  SECTION("between two walks") {
    opkg::for_each_file(entries, pass, [&](const opkg::Visit& file) {
      opkg::digest_of(file.bytes);
      ok("echo more >> large");
      opkg::digest_of(file.bytes);
    });
    CHECK_THAT(cause, Contains("it changed"));
  }
}

TEST_CASE("pass: in order, each file is prepared and visited, up to the first failure") {
  opkg::Entries entries;
  std::string expected;
  const size_t failing = GENERATE(0, 333, 700, 1000);
  for (size_t index = 0; index < 1000; ++index) {
    const std::string content(index % 100 == 0 ? 1'100'000 : index, static_cast<char>(index));
    entries.push_back(opkg::generated_entry(std::to_string(index), content));
    if (index < failing) expected += content;
  }
  std::vector<char> times_prepared(entries.size());
  std::string joined;
  const auto prepare = [&](const opkg::Visit& file) { ++times_prepared[file.index]; };
  const auto visit = [&](const opkg::Visit& file) {
    if (file.index >= failing) throw opkg::Error(file.entry.path, "no");
    joined += file.bytes.whole();
  };
  size_t stopped_at = entries.size();
  opkg::set_worker_count(GENERATE(1, 8));
  try {
    opkg::for_each_file(entries, {.is_in_order = true, .prepare = prepare}, visit);
  } catch (const opkg::Error& error) {
    stopped_at = std::stoul(error.path());
  }
  opkg::set_worker_count(0);
  CHECK(stopped_at == failing);
  CHECK(std::ranges::all_of(std::span(times_prepared).first(failing),
                            [](char times) { return times == 1; }));
  CHECK((joined == expected));
}

TEST_CASE(
    "pass: in order, a large file is prepared while the next is visited, and its failure counts "
    "first") {
  const opkg::Entries entries = {opkg::generated_entry("large", std::string(2'000'000, 'x')),
                                 opkg::generated_entry("next", "y")};
  std::promise<void> next_visited;
  std::future_status waited = std::future_status::deferred;
  const auto prepare = [&](const opkg::Visit& file) {
    if (file.index > 0) return;
    waited = next_visited.get_future().wait_for(std::chrono::seconds(20));
    throw opkg::Error("large", "it fails late");
  };
  opkg::set_worker_count(2);
  CHECK_THROWS_WITH(opkg::for_each_file(entries, {.is_in_order = true, .prepare = prepare},
                                        [&](const opkg::Visit& file) {
                                          if (file.index == 0) return;
                                          next_visited.set_value();
                                          throw opkg::Error("next", "it fails sooner");
                                        }),
                    Contains("fails late"));
  opkg::set_worker_count(0);
  CHECK(waited == std::future_status::ready);
}

TEST_CASE_METHOD(Sandbox, "pass: in order, a huge file that a check has loaded is not read again") {
  ok("truncate -s 17M huge");
  const opkg::Entries entries = {opkg::disk_entry(path("huge"), "huge")};
  size_t pieces = 0;
  opkg::for_each_file(
      entries,
      {.is_in_order = true, .prepare = [](const opkg::Visit& file) { file.bytes.whole(); }},
      [&](const opkg::Visit& file) { file.bytes.for_each_piece([&](opkg::Bytes) { ++pieces; }); });
  CHECK(pieces == 1);
}

TEST_CASE("progress: a file that cannot be read counts as done") {
  const opkg::Entries entries = {{.path = "a", .size = 7, .problem = "it is gone"}};
  opkg::for_each_file(entries, {.on_unreadable = [](const opkg::Entry&, const std::string&) {}},
                      [](const opkg::Visit&) {});
  CHECK(opkg::progress.done == 7);
}

}  // namespace test
