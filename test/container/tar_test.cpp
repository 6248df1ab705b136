// Tars as tar would unpack them, and what it takes to read one more format.
#include "container/formats.h"
#include "container/unpacker.h"
#include "source/source.h"
#include "support/all.h"

namespace test {
namespace {

// This is all that a new container needs. Only this test program has it, and opkg does not.
const opkg::ContainerFormat kCpio(
    {.name = "cpio",
     .suffixes = {".cpio"},
     .fits = [](opkg::Bytes head) { return head.starts_with("070701"); },
     .unpack =
         [](const opkg::File& file) {
           return opkg::Unpacker::read_all(file, "cpio", archive_read_support_format_cpio);
         },
     .may_be_compressed = true});

}  // namespace

TEST_CASE_METHOD(WithTree, "tar: a path that comes again is read as tar unpacks it") {
  script("container/make_tar_with_repeats.sh");
  REQUIRE(read("by-tar/customize/second_name") == "old\n");
  REQUIRE(read("by-tar/customize/first_name") == "new\n");
  require_same(extracted(*this, "x.tar"), files("by-tar/customize"));
}

TEST_CASE_METHOD(WithTree, "tar: a sparse file keeps its holes, wherever they are") {
  ok("opkg extract tree -o x; rm x/customize/.opkg-receipt; truncate -s 300K x/customize/hole");
  for (const char* const name : {"first", "last", "middle"}) {
    ok(format("cd x/customize; truncate -s 100K {0}; echo data >> {0}", name));
  }
  ok("cd x/customize; truncate -s 200K middle; echo more > last; truncate -s 200K last");
  ok(format("tar -S --format={} -C x -cf x.tar customize", GENERATE("gnu", "posix")));
  require_same(extracted(*this, "x.tar"), files("x/customize"));
}

TEST_CASE_METHOD(WithTree,
                 "tar: names and links of every length are written so that all tars agree") {
  ok("opkg extract tree -o x; rm x/customize/.opkg-receipt");
  // ustar has room for a name and a link of 100 bytes, and for 155 more of folders.
  for (const size_t length : {1, 99, 100, 101, 126, 127, 128, 129, 255}) {
    const std::string name(length, 'n');
    write("x/customize/" + name, "file");
    write(format("x/customize/{}/说明/{}", std::string(length, 'f'), std::string(100, 'n')), name);
    ok(format("ln -s {} x/customize/link{}", name, length));
  }
  ok("opkg bundle x -o x.tar.gz; mkdir gnu busybox python");
  CHECK(ok("tar xf x.tar.gz -C gnu; busybox tar xzf x.tar.gz -C busybox").empty());
  ok("/usr/bin/python3 -m tarfile -e x.tar.gz python");
  for (const char* const reader : {"gnu", "busybox", "python"}) {
    require_same(files(format("{}/packages/vendors/customize", reader)), files("x/customize"));
  }
  require_same(extracted(*this, "x.tar.gz"), files("x/customize"));
}

TEST_CASE_METHOD(WithTree, "tar: a usual package needs none of GNU's long headers") {
  ok("opkg bundle tree -o x.tar.gz; gzip -d x.tar.gz; tar tf x.tar >names; grep -E '.{101}' names");
  CHECK(!opkg::contains(read("x.tar"), "@LongLink"));
}

TEST_CASE_METHOD(WithTree, "tar: the oldest format, which has no magic") {
  write("v/op_impl/ai_core/a", "text");
  ok("tar cf x.tar --format=v7 v; gzip -k x.tar");
  ok("opkg extract x.tar -o plain; opkg extract x.tar.gz -o packed");
  CHECK(read("plain/v/op_impl/ai_core/a") == "text");
  CHECK(read("packed/v/op_impl/ai_core/a") == "text");
}

TEST_CASE_METHOD(WithTree, "tar: a compressed file that is no tar is not called a damaged one") {
  ok("seq 1000 | xz > numbers.xz; zip -qr - tree | gzip > x.zip.gz");
  refuses("opkg list numbers.xz", {"numbers.xz", "what xz packed in it is none of tar, zip"});
  refuses("opkg list x.zip.gz", {"x.zip.gz", "a zip inside gzip"});
}

TEST_CASE_METHOD(WithTree, "container: a new format is one constant, and gets each compression") {
  // cpio stores the content of a file with its last name.
  ok("opkg extract tree -o .; rm customize/.opkg-receipt; echo shared > customize/a");
  ok("ln customize/a customize/b; ln customize/a customize/c");
  ok("find customize | busybox cpio -o -H newc > x.cpio; zstd -q x.cpio");
  for (const char* const name : {"x.cpio", "x.cpio.zst"}) {
    const std::vector<opkg::Package> packages = opkg::open_source(path(name));
    REQUIRE(packages.size() == 1);
    CHECK(packages[0].traits.kind == "cpio");
    Files found;
    for (const opkg::Entry& entry : packages[0].entries) found[entry.path] = read_entry(entry);
    require_same(found, files("customize"));
    CHECK(opkg::is_named_like_a_container(name));
  }
  CHECK_THROWS_WITH(opkg::open_source(path("customize/a")), Contains("cpio, tar, zip"));
}

}  // namespace test
