#include "base/file.h"

#include <random>

#include "base/disk_call.h"
#include "support/sandbox.h"

namespace test {
namespace {

std::string noise_of(size_t size, std::mt19937& random) {
  std::string noise(size, '\0');
  for (size_t at = 0; at < size; at += 1 + (random() % 50)) noise[at] = static_cast<char>(random());
  return noise;
}

size_t calls_during(std::string_view name, const std::function<void()>& work) {
  size_t count = 0;
  opkg::disk_fault = [&](std::string_view call) {
    count += call == name ? 1 : 0;
    return 0;
  };
  work();
  opkg::disk_fault = nullptr;
  return count;
}

}  // namespace

TEST_CASE("buffers: writes and reads of any size, anywhere, reach the right bytes") {
  std::mt19937 random(1);
  const auto any_size = [&] { return random() % (size_t{1} << (random() % 20)); };
  const opkg::File file = opkg::File::scratch();
  std::string expected;
  opkg::WriteBuffer out(file);
  for (int round = 0; round < 300; ++round) {
    if (random() % 4 == 0) out.seek(random() % 2 == 0 ? any_size() : (random() % 8) << 17);
    const std::string part = noise_of(1 + any_size(), random);
    expected.resize(std::max(expected.size(), out.position() + part.size()));
    expected.replace(out.position(), part.size(), part);
    out.write(part);
  }
  out.flush();
  REQUIRE((file.read_at(0, expected.size() + 1) == expected));

  opkg::ReadBuffer in(file);
  size_t offset = 0;
  for (int round = 0; round < 300; ++round) {
    const size_t size = any_size();
    offset = std::min(expected.size() + 50,
                      random() % 4 == 0 ? random() % (expected.size() + 50) : offset + any_size());
    REQUIRE((in.read(offset, size) ==
             opkg::Bytes(expected).substr(std::min(offset, expected.size()), size)));
  }
}

TEST_CASE("buffers: a thousand small writes or reads take a few system calls") {
  const opkg::File file = opkg::File::scratch();
  opkg::WriteBuffer out(file);
  const size_t writes = calls_during("pwrite", [&] {
    for (int round = 0; round < 1000; ++round) out.write(std::string(300, 'x'));
    out.flush();
  });
  CHECK(writes == 3);
  opkg::ReadBuffer in(file);
  const size_t reads = calls_during("pread", [&] {
    for (uint64_t offset = 0; offset < 300'000; offset += 300) in.read(offset, 300);
  });
  CHECK(reads < 8);
}

}  // namespace test
