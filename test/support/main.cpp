#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>

#include "support/sandbox.h"

int main(int argc, char** argv) {
  if (Catch::Session().run(argc, argv) != 0) return 1;
  return test::was_skipped ? 77 : 0;
}
