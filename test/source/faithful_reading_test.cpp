// Inputs that a careless reader would change or misread.
#include "support/all.h"

namespace test {

TEST_CASE_METHOD(WithTree, "runpath: what is relative to the library stays") {
  const auto [built, shipped] = GENERATE(table<std::string, std::string>({
      {"$ORIGIN:/build/lib64", "$ORIGIN"},
      {"/b:$ORIGIN/../lib64", "$ORIGIN/../lib64"},
      {"/b:${ORIGIN}/a::/c:$ORIGIN:", "${ORIGIN}/a:$ORIGIN"},
      {"$ORIGIN/a:/c:$ORIGIN/lib64", "$ORIGIN/a:$ORIGIN/lib64"},
  }));
  // The linker stores this function's name as the tail of the RUNPATH.
  write("api.c", "void lib64(void) {}\n");
  ok(format(
      "mkdir tree/op_host; gcc -shared api.c -Wl,-rpath,'{}' -o tree/op_host/libcust_opapi.so",
      built));
  ok("opkg bundle tree -o x.run; opkg extract x.run -o .");
  CHECK_THAT(ok("readelf -d --dyn-syms -W customize/op_api/lib/libcust_opapi.so"),
             Contains("[" + shipped + "]") && Contains(" lib64\n"));
}

TEST_CASE_METHOD(WithTree, "links: one inside a linked folder gives the bytes that it reads") {
  const std::string impl = kTbe + "/customize_impl";
  ok("opkg extract tree -o .");
  write("outside/cfg.h", "RIGHT");
  write("customize/" + impl + "/cfg.h", "WRONG");
  ok("mkdir outside/inc; ln -s ../cfg.h outside/inc/use.h; ln -s $PWD/outside/inc customize/" +
     impl);
  ok("opkg bundle customize -o x.run");
  CHECK(extracted(*this, "x.run").at(impl + "/inc/use.h") == "RIGHT");
}

}  // namespace test
