// Each compression, written and read, against its own program.
#include "container/compression.h"

#include <zlib.h>

#include <random>

#include "base/parallel.h"
#include "container/part_inflater.h"
#include "support/all.h"

namespace test {
namespace {

std::string compressed(const opkg::Compression& compression, const std::string& data,
                       size_t workers) {
  opkg::set_worker_count(workers);
  std::string result;
  opkg::Compressor compressor(compression, [&](opkg::Bytes bytes) { result += bytes; });
  compressor.write(data);
  compressor.finish();
  opkg::set_worker_count(0);
  return result;
}

std::string decompressed(opkg::Bytes data, size_t piece_size) {
  opkg::Decompressor decompressor(*opkg::compression_of(data), [&] {
    const opkg::Bytes piece = data.substr(0, piece_size);
    data.remove_prefix(piece.size());
    return piece;
  });
  std::string result;
  for (opkg::Bytes piece; !(piece = decompressor.next()).empty();) result += piece;
  return result;
}

// Mostly zeros, which are quick to compress, with enough noise that no two blocks are alike.
std::string sparse_noise(size_t size) {
  std::mt19937 random(3);
  std::string data(size, '\0');
  for (size_t at = 0; at < size; at += 1 + (random() % 5000)) {
    data[at] = static_cast<char>(random());
  }
  return data;
}

}  // namespace

TEST_CASE_METHOD(Sandbox,
                 "compression: blocks join to one file, the same on any number of threads") {
  for (const opkg::Compression* const compression : opkg::written_compressions()) {
    const size_t block = compression->encoder()->block_size();
    for (const size_t size : {size_t{0}, block, block + 70'000}) {
      INFO(compression->name << " of " << size);
      const std::string data = sparse_noise(size);
      const std::string packed = compressed(*compression, data, 3);
      CHECK((packed == compressed(*compression, data, 1)));
      for (const size_t workers : {1, 2}) {
        opkg::set_worker_count(workers);
        CHECK((decompressed(packed, 1000) == data));
      }
      opkg::set_worker_count(0);
      write("data", data);
      write("packed", packed);
      ok(format("{} -dc < packed | cmp - data", compression->name));
      if (compression->name != "zstd") {
        ok(format("busybox {} -dc < packed | cmp - data", compression->name));
      }
    }
  }
}

TEST_CASE("gzip: opkg's parts are inflated apart, up to the first that is none") {
  constexpr size_t kPart = opkg::kDeflatedPartSize;
  std::string data = sparse_noise((4 * kPart) + 10);
  // Noise is stored as it is, so the mark that ends a part can stand in the middle of one.
  const bool has_false_mark = GENERATE(false, true);
  if (has_false_mark) {
    std::mt19937 random(4);
    for (char& byte : std::span(data).subspan(2 * kPart, kPart)) byte = static_cast<char>(random());
    data.replace((2 * kPart) + 120'000, opkg::kEndOfPart.size(), opkg::kEndOfPart);
  }
  const std::string packed = compressed(*opkg::written_compressions().front(), data, 2);

  opkg::PartInflater inflater;
  inflater.add_input(opkg::Bytes(packed).substr(10));
  std::string apart;
  while (const auto part = inflater.next()) apart.append(part->bytes.data(), kPart);
  CHECK((apart == data.substr(0, (has_false_mark ? 2 : 4) * kPart)));
  for (const size_t workers : {1, 8}) {
    opkg::set_worker_count(workers);
    CHECK((decompressed(packed, 3001) == data));
  }
  opkg::set_worker_count(0);
}

TEST_CASE("gzip: what follows a part may refer back to it") {
  const std::string data = sparse_noise(opkg::kDeflatedPartSize);
  std::string packed(data.size(), '\0');
  std::span<char> room(packed);
  z_stream stream = {};
  REQUIRE(deflateInit2(&stream, 4, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  for (const int flush : {Z_SYNC_FLUSH, Z_SYNC_FLUSH, Z_FINISH}) {
    opkg::Bytes input = data;
    opkg::run_stream(stream, input, room, [&] { return deflate(&stream, flush); });
  }
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  REQUIRE(
      packed.starts_with(compressed(*opkg::written_compressions().front(), "", 1).substr(0, 10)));
  CHECK((decompressed(packed, 5000) == data + data + data));
}

TEST_CASE("gzip: no damage to a part, and no cut, goes unseen") {
  const std::string data = sparse_noise((2 * opkg::kDeflatedPartSize) + 10);
  const std::string packed = compressed(*opkg::written_compressions().front(), data, 2);
  std::mt19937 random(5);
  for (int round = 0; round < 40; ++round) {
    const size_t at = 10 + (random() % (packed.size() - 10));
    std::string damaged = packed;
    damaged[at] = static_cast<char>(damaged[at] ^ 0xFF);
    CHECK_THROWS_WITH(decompressed(damaged, 5000), Contains("gzip data"));
    CHECK_THROWS_WITH(decompressed(opkg::Bytes(packed).substr(0, at), 5000), Contains("cut short"));
  }
  const size_t first_end = packed.find(opkg::kEndOfPart) + opkg::kEndOfPart.size();
  CHECK_THROWS_WITH(decompressed(opkg::Bytes(packed).substr(0, first_end), 5000),
                    Contains("cut short"));
}

TEST_CASE_METHOD(Sandbox, "compression: streams in a row are read on, and no cut goes unseen") {
  const std::string program = GENERATE("gzip", "xz", "zstd", "bzip2");
  ok(format("echo first | {0} > one && echo second | {0} | cat one - > two", program));
  const std::string two = read("two");
  CHECK(decompressed(two, 1) == "first\nsecond\n");
  CHECK(decompressed(two, two.size()) == "first\nsecond\n");
  for (size_t size = 6; size < two.size(); ++size) {
    INFO(program << " cut to " << size);
    if (size == read("one").size()) continue;
    CHECK_THROWS_WITH(decompressed(opkg::Bytes(two).substr(0, size), 7), Contains("cut short"));
  }
}

TEST_CASE_METHOD(Sandbox, "compression: each gzip member's CRC and size are checked") {
  // The first member ends exactly at the end of one piece of the decompressor's output.
  write("data", sparse_noise(size_t{256} << 10));
  ok("gzip < data > 0 && gzip < /dev/null > 1 && echo last | gzip > 2");
  const std::string whole = read("0") + read("1") + read("2");
  const size_t piece_size = GENERATE(3, 100'000);
  CHECK((decompressed(whole, piece_size) == read("data") + "last\n"));
  size_t end = 0;
  for (const char* const member : {"0", "1", "2"}) {
    end += read(member).size();
    for (size_t at = end - 8; at < end; ++at) {
      std::string damaged = whole;
      damaged[at] ^= 1;
      CHECK_THROWS_WITH(decompressed(damaged, piece_size),
                        Contains(at < end - 4 ? "incorrect data check" : "incorrect length check"));
    }
  }
}

TEST_CASE_METHOD(Shipped, "compression: a tar and a makeself installer are read in each") {
  const std::string program = GENERATE("xz", "zstd", "bzip2");
  ok(format("tar c stage | {0} > tar.bin && makeself -q --{0} stage made.run label ./install.sh",
            program));
  for (const char* const source : {"tar.bin", "made.run"}) {
    require_same(extracted(*this, source), files("stage/packages/vendors/customize"));
  }

  std::string bytes = read("tar.bin");
  write("short.bin", bytes.substr(0, bytes.size() - 1));
  refuses("opkg verify short.bin", {"short.bin", "cut short", program});
  bytes[bytes.size() - 3] ^= 1;
  write("damaged.bin", bytes);
  refuses("opkg verify damaged.bin", {"damaged.bin", program + " data is damaged"});
  refuses("opkg list tar.bin --max-size 2K", {"tar.bin", "--max-size"});
  // Zeros after the end marker are in no entry's size.
  ok(format("(tar c stage; head -c 5M /dev/zero) | {} > padded.bin", program));
  refuses("opkg list padded.bin --max-size 1M", {"padded.bin", "--max-size"});
}

TEST_CASE_METHOD(Shipped, "compression: data that asks for too much memory is refused") {
  script("container/compress_at_the_limit.sh");
  refuses("opkg verify large.xz", {"large.xz", "more memory than the limit of 128.0 MiB"});
  refuses("opkg verify large.zst", {"large.zst", "more memory than the limit of 128.0 MiB"});
}

TEST_CASE_METHOD(Shipped, "compression: makeself with lz4 or base64 is refused by name") {
  const std::string name = GENERATE("lz4", "base64");
  ok(format("makeself -q --{} stage made.run label ./install.sh", name));
  refuses("opkg verify made.run", {"made.run", "packed with " + name, "unpack it first"});
}

TEST_CASE_METHOD(WithTree,
                 "compression: a plain tar may start with a name that looks like a magic") {
  ok("opkg extract tree -o BZh91 && tar cf x.tar BZh91");
  require_same(extracted(*this, "x.tar"), tree.embedded());
}

TEST_CASE_METHOD(Shipped,
                 "bundle: each compression holds the same tar, and its installer installs") {
  const auto [program, suffix] =
      GENERATE(table<std::string, std::string>({{"xz", "tar.xz"}, {"zstd", "TZST"}}));
  script("container/bundle_compressed.sh", {program, suffix});

  replace("x.run", "decompressor=" + program, "decompressor=gzip");
  refuses("opkg verify x.run", {"install-script-damaged"});
}

TEST_CASE_METHOD(WithTree,
                 "bundle: a compression that is unknown, or against the name, is refused") {
  refuses("opkg bundle tree -o x.run --compress bzip2", {"bzip2", "gzip, xz, zstd"}, 2);
  refuses("opkg bundle tree -o x.run --compress=", {"--compress"}, 2);
  refuses("opkg bundle tree -o x.tar.gz --compress xz", {"x.tar.gz", "says gzip", "says xz"}, 2);
  refuses("opkg bundle tree -o x.zip", {"x.zip", ".run", ".tar.zst"}, 2);
  ok("opkg bundle tree -o x.tar.xz --compress XZ && xz -t x.tar.xz");
}

}  // namespace test
