// The hidden tests here need about 20 GiB of disk: build/bin/opkg_tests '[scale]'
#include "support/all.h"

namespace test {
namespace {

// Files of 256 MiB that differ in their ends, so that none is linked only once.
std::string add_huge_sources(unsigned count) {
  return format(
      "for n in $(seq {}); do f=tree/op_kernel/binary/dynamic/huge$n.h; echo $n > $f; truncate -s "
      "256M $f; echo $n >> $f; done",
      count);
}

}  // namespace

TEST_CASE_METHOD(WithTree, "scale: more files and folders than descriptors") {
  for (int op = 0; op < 80; ++op) tree.op(format("Op{}", op));
  ok("ulimit -n 48; opkg pack tree -o out -c base -j 8 && opkg bundle tree -o x.run && opkg "
     "extract x.run -o x -j 8 && diff -r x base\n"
     "opkg kernels tree -o out -j 8 && opkg extract x.run -o sim --section .text -j 8");
  require_same(files("base/customize"), tree.embedded());
}

TEST_CASE_METHOD(Sandbox, "scale: 200,000 files with 256 descriptors", "[.][scale]") {
  ok("$BUILD/bin/make_tree tree 200016 && ulimit -n 256 && cd tree/op_kernel/binary\n"
     "opkg index ascend910b -s ascend910b -o config/ascend910b && cd - && opkg pack tree -o out -c "
     "base");
  CHECK(ok("find base -type f | wc -l") == "200018\n");
  ok("opkg diff tree out/libopregistry.a && opkg diff base out/libopregistry.a && opkg verify "
     "--strict out/libopregistry.a");
}

TEST_CASE_METHOD(WithTree, "scale: over 2 GiB links and loads on both CPUs", "[.][scale]") {
  const std::string cpu = GENERATE("x86_64", "aarch64");
  ok(add_huge_sources(9) + format("; opkg pack tree -o out -p {} {}", cpu, each_layout()));
  const std::string emulator =
      cpu == kHostCpu
          ? ""
          : format("qemu-{0} -L /usr/{0}-linux-gnu -E LD_LIBRARY_PATH=/usr/{0}-linux-gnu/lib", cpu);
  for (const char* linker : {"bfd", "lld"}) {
    INFO(cpu << " " << linker);
    link_library(*this, registry_of("out"), "lib.so",
                 {.cpu = cpu, .linker = linker, .flags = "-O2"});
    ok(
        format("rm -rf loaded && {} $FIXTURES/loader-{} loaded lib.so && opkg diff tree loaded && "
               "opkg diff tree lib.so",
               emulator, cpu));
  }
}

TEST_CASE_METHOD(WithTree, "scale: an archive over 4 GiB has a 64-bit index", "[.][scale]") {
  ok(add_huge_sources(17) +
     format("; opkg pack tree -o out {}; opkg diff tree out/libopregistry.a", each_layout()));
  CHECK(ok("head -c 15 out/libopregistry.a") == "!<arch>\n/SYM64/");
  // The kernels sort after the huge files, so their members lie past 4 GiB.
  const std::string last = vendor_kernel("AddCustom", ".o", k910b, 1);
  std::string symbol = "_binary_customize/" + last;
  std::ranges::replace_if(symbol, [](char c) { return !opkg::is_alnum(c); }, '_');
  write("main.cpp", format("#include <cstdio>\nextern const char {0}_start[], {0}_end[];\n"
                           "int main() {{ fwrite({0}_start, 1, {0}_end - {0}_start, stdout); }}\n",
                           symbol));
  for (const char* linker : {"bfd", "lld"}) {
    CHECK(ok(format("clang++-19 -fuse-ld={} main.cpp out/libopregistry.a && ./a.out", linker)) ==
          tree.embedded().at(last));
  }
}

}  // namespace test
