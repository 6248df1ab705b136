#include "base/path.h"

#include "support/sandbox.h"

namespace test {

TEST_CASE("unit: paths") {
  for (const char* path : {"", "/a", "a/", "a//b", "a/../b", "..", "./a"}) {
    CHECK_FALSE(opkg::is_confined_path(path));
  }
  CHECK(opkg::is_confined_path("a/..b/c."));
  CHECK_FALSE(opkg::is_within("ascend910_93/a", "ascend910"));
  CHECK(opkg::matches_glob("b/*.o", "a/b/c.o"));
  CHECK(opkg::matches_glob("b/", "a/b/c.o"));
  CHECK_FALSE(opkg::matches_glob("b", "a/bb/c.o"));
}

}  // namespace test
