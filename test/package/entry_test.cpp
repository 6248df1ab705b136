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

TEST_CASE("entries: a search near any entry finds what a plain one does") {
  opkg::Entries entries;
  for (const char* const path : {"a", "b", "c", "d", "e", "f"}) entries.push_back({.path = path});
  for (const char* const path : {"a", "b", "bb", "e", "f", "g"}) {
    CHECK(opkg::find_entry_near(entries, path, nullptr) == opkg::find_entry(entries, path));
    for (const opkg::Entry& near : entries) {
      CHECK(opkg::find_entry_near(entries, path, &near) == opkg::find_entry(entries, path));
    }
  }
}

}  // namespace test
