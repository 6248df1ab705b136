#include "elfembed/objects.h"

#include "elfembed/manifest.h"
#include "support/all.h"

namespace test {

TEST_CASE_METHOD(Sandbox, "object: each that is filled in equals objcopy's own for that file") {
  opkg::ObjectWriter writer;
  const auto dump = [&](const std::string& object) {
    return ok(
        format("nm -P {0} | grep -v content_; objcopy -O binary {0} bytes; od bytes", object));
  };
  // All of these have names of the same lengths, and so share one blank.
  for (const size_t size : {0, 1, 7, 8, 9, 64, 1001}) {
    const std::string name = format("file{:04}", size);
    const std::string payload(size, static_cast<char>('a' + (size % 26)));
    const opkg::PayloadObject object{static_cast<uint16_t>(opkg::kHostPlatform), "content_" + name,
                                     name, true};
    const opkg::File file = opkg::File::create(path(name + ".o"), name, false);
    opkg::WriteBuffer out(file);
    writer.write(object, opkg::Bytes(payload), out);
    out.flush();
    CHECK(out.position() <= opkg::object_size_bound(object.symbol.size(), name.size(), size));

    write(name, payload);
    ok(format("llvm-objcopy-19 -I binary -O {} --weaken {} own.o",
              kHostCpu == "x86_64" ? "elf64-x86-64" : "elf64-littleaarch64", name));
    CHECK(dump(name + ".o") == dump("own.o"));
    CHECK_THAT(ok(format("nm -P {}.o", name)), Contains(object.symbol + " W 0"));
  }
}

TEST_CASE("object: it does not depend on those that were written before it") {
  const auto bytes_of = [](opkg::ObjectWriter& writer, const opkg::PayloadObject& object) {
    const opkg::File file = opkg::File::scratch();
    opkg::WriteBuffer out(file);
    writer.write(object, opkg::Bytes("payload"), out);
    out.flush();
    return file.read_at(0, out.position());
  };
  constexpr auto kIntel = static_cast<uint16_t>(opkg::Platform::x86_64);
  constexpr auto kArm = static_cast<uint16_t>(opkg::Platform::aarch64);
  opkg::ObjectWriter used;
  for (const opkg::PayloadObject& object :
       std::vector<opkg::PayloadObject>{{kIntel, "one", "a"},
                                        {kIntel, "two", "b"},
                                        {kArm, "one", "a"},
                                        {kIntel, "three", "a"},
                                        {kIntel, "one", "aa"},
                                        {kIntel, "one", ""},
                                        {kIntel, "one", "a", true},
                                        {kIntel, "one", "a", false, true}}) {
    opkg::ObjectWriter fresh;
    CHECK((bytes_of(used, object) == bytes_of(fresh, object)));
  }
}

TEST_CASE("manifest: its size is known before it is encoded") {
  const opkg::Manifest manifest{.vendor = "acme", .files = {{.path = "a/b"}, {.path = "other"}}};
  CHECK(opkg::encoded_size(manifest) == opkg::encode_manifest(manifest).size());
}

}  // namespace test
