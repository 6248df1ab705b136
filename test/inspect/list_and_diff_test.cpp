#include "support/all.h"

namespace test {

TEST_CASE_METHOD(Shipped, "list: the header, the matrix and the files") {
  tree.op("AddCustom", "ascend910_93").op("Mul").declare("Lazy");
  const std::string text = ok("opkg list tree --files");
  CHECK_THAT(text, Contains("vendor    customize") && Contains("host CPU  " + kHostCpu) &&
                       Contains("compiler  7.7.0.1.238"));
  CHECK_THAT(
      text,
      Contains("kernels    ascend910_93  ascend910b\nAddCustom  1 (512 B)     2 (1008 B)\n"
               "Lazy       -             0 (declared)\nMul        -             1 (496 B)\n"));
  CHECK_THAT(text, Contains("op_tiling/liboptiling.so -> lib/linux/"));
  const JsonReport report(*this, "opkg list ours.run --files --json");
  CHECK(report["/packages/0/kind"] == "installer");
  CHECK(report["/packages/0/ops/0"] ==
        R"({"name":"AddCustom","socs":{"ascend910b":{"bytes":1008,"kernels":2}}})");
  CHECK(report.each("/packages/0/entries", "path").size() ==
        files("stage/packages/vendors/customize").size());
}

TEST_CASE_METHOD(Shipped, "diff: files and ops that were added, removed or changed") {
  CHECK_THAT(ok("opkg diff ours.run out/libopregistry.a"),
             Contains("only the files that a library embeds"));
  tree.op("Old").op("Same");
  ok("opkg bundle tree -o before.run");
  tree.drop("Old").op("New").op("AddCustom", k910b, 2, "!");
  const JsonReport report(*this, "opkg diff before.run tree --json", 1);
  CHECK(report["/ops"] == R"({"added":["New"],"changed":["AddCustom"],"removed":["Old"]})");
  CHECK_THAT(report["/files/removed"], Contains("customize/" + vendor_kernel("Old", ".o")));
  CHECK_THAT(report["/files/changed"],
             Contains(vendor_kernel("AddCustom", ".o")) && !Contains("Same"));
  refuses("opkg diff before.run tree",
          {"added op New", "added file customize/" + vendor_kernel("New", ".o")});

  ok("opkg bundle before.run -n acme -o renamed.run");
  CHECK(run("opkg diff before.run renamed.run").out == "changed vendor customize -> acme\n");
}

}  // namespace test
