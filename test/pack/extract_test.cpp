#include "support/all.h"

namespace test {

TEST_CASE_METHOD(Shipped, "extract: it replaces an earlier copy, and never a user's files") {
  write("x/customize/" + vendor_kernel("Gone", ".o"), "stale");
  write("x/other/kept", "kept");
  CHECK_THAT(ok("opkg extract out/libopregistry.a -o x"), Contains("removed 1 file"));
  require_same(files("x/customize"), tree.embedded());
  CHECK(exists("x/other/kept"));
  refuses("opkg extract x/customize -o x", {"holds the input"});
  write("y/customize/framework/tf_plugin/plugin.cc", "mine");
  refuses("opkg extract ours.run -o y", {"framework/tf_plugin"});
  write("z/customize/op_api/lib/backup/libcust_opapi.so", "mine");
  refuses("opkg extract ours.run -o z", {"op_api/lib/backup"});
  write("x/customize/notes.md", "mine");
  refuses("opkg extract ours.run -o x", {"x/customize", "notes.md"});
}

TEST_CASE_METHOD(Shipped, "extract: an edit or a library of the user's is never lost") {
  const std::string file =
      GENERATE(vendor_kernel("AddCustom", ".json"), std::string("version.info"),
               std::string("op_api/lib/libmine.so"));
  // Many editors save by renaming a new file over the old one.
  const std::string edit = GENERATE("echo >> $file", "echo mine > saved; mv saved $file");
  ok(format("opkg extract ours.run -o out; file=out/customize/{}; {}", file, edit));
  refuses("opkg extract ours.run -o out", {file});
  ok("opkg bundle out -o edited.run --no-check && opkg extract edited.run -o out");
}

TEST_CASE_METHOD(Shipped, "pack: no output replaces a file of the source that it leaves out") {
  ok("opkg extract ours.run -o in");
  refuses("opkg pack in -o out --depfile in/customize/op_api/lib/libcust_opapi.so",
          {"it is an input"});
}

TEST_CASE_METHOD(Shipped, "extract: --section writes each kernel's section raw") {
  ok("opkg extract ours.run -o x --section .text");
  Files expected;
  for (const unsigned variant : {0U, 1U}) {
    const std::string stem = vendor_kernel("AddCustom", "", k910b, variant);
    expected[stem + ".o.text"] =
        format("code of {} on ascend910b", stem.substr(stem.rfind('/') + 1));
  }
  require_same(files("x/customize"), expected);
  refuses("opkg extract ours.run -o y --section .absent", {"AddCustom_", "no section .absent"});
}

}  // namespace test
