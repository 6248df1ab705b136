#include "support/sandbox.h"

namespace test {

TEST_CASE_METHOD(Sandbox, "golden: the generated text is what test/golden shows") {
  INFO("If the change is meant, run scripts/golden and commit the result.");
  ok("$SOURCE/scripts/golden now && diff -ru $SOURCE/test/golden now");
}

}  // namespace test
