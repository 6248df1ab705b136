// Every other test trusts `ok` to notice a failure.
#include "support/sandbox.h"

namespace test {

TEST_CASE_METHOD(Sandbox, "sandbox: a failure counts wherever it stands") {
  for (const char* text : {"false",
                           "false && true",
                           "false && true\ntrue",
                           "false && true; exit 0",
                           "false | true",
                           "! true; true",
                           "set +e; false; true",
                           "{ false; true; } && true",
                           "(false; true) && true",
                           "f() { false; true; }; f && true",
                           "for n in 1 2; do [ $n = 2 ]; done && true",
                           "for n in 1 2; do [ $n = 2 ] && true; done",
                           "if false; true; then true; fi",
                           "if true; then false && true; fi; true",
                           "if false; then true; else false && true; true; fi",
                           "false || false && true; true",
                           "echo $(false)",
                           "echo \"$(false; true)\" && true",
                           "[ -z \"$(false)\" ] && true",
                           "for n in $(false); do true; done",
                           "cat <(false) && true",
                           "false & wait",
                           "echo 'never closed"}) {
    INFO(text);
    CHECK(run_strictly(text).code != 0);
  }
  CHECK_THAT(run_strictly("test -e absent && true\ntrue").error, Contains("test -e absent"));
}

TEST_CASE_METHOD(Sandbox, "sandbox: a failure that the text asks about is none") {
  for (const char* text :
       {"true && true; echo 3", "(exit 3) || echo $?", "false && true || echo 3 | cat",
        "! false; echo 3", "if false; then true; elif (exit 3); then true; else echo $?; fi",
        "n=0; until [ $n = 3 ]; do n=$((n + 1)); done; echo $n", "echo $(false || echo 3)",
        "[[ a = b || a = a ]] && echo $((0 || 1 ? 3 : 0))", "echo 3 & wait $!",
        "source <(echo 'false && true; echo 3')"}) {
    CHECK(ok(text) == "3\n");
  }
  CHECK(ok("echo 'a || b' else do; cat <<END\nc || d\nEND") == "a || b else do\nc || d\n");
}

}  // namespace test
