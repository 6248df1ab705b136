#include "package/entry.h"

#include <random>

#include "support/sandbox.h"

namespace test {

TEST_CASE("property: sorting entries in place equals a stable sort") {
  std::mt19937 random(3);
  for (size_t count = 0; count < 60; ++count) {
    opkg::Entries entries;
    for (size_t index = 0; index < count; ++index) {
      entries.push_back({.path = std::to_string(random() % 20), .size = index});
    }
    opkg::Entries expected = entries;
    std::ranges::stable_sort(expected, {}, &opkg::Entry::path);
    opkg::sort_by_path(entries);
    CHECK(std::ranges::equal(entries, expected, {}, &opkg::Entry::size, &opkg::Entry::size));
  }
}

}  // namespace test
