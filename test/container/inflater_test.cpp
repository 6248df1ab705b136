// The inflater and the joining of deflated parts, against zlib.
#include "container/inflater.h"

#include <zlib.h>

#include <random>

#include "base/error.h"
#include "container/compression.h"
#include "container/deflate.h"
#include "container/deflate_block.h"
#include "support/all.h"

namespace test {
namespace {

// Runs of noise from alphabets of many sizes, with near and far repeats, so that blocks differ.
std::string varied_data(std::mt19937& random, size_t size) {
  std::string data = "start";
  while (data.size() < size) {
    const size_t alphabet = size_t{1} << (random() % 9);
    for (const size_t end = data.size() + (random() % 30'000); data.size() < end;) {
      data += static_cast<char>(random() % alphabet);
      const size_t back = 1 + (random() % std::min<size_t>(data.size(), 33'000));
      if (random() % 8 == 0) data += data.substr(data.size() - back, random() % 40);
    }
  }
  return data.substr(0, size);
}

// Small blocks of every kind. With `is_mixed`, the settings change along the way.
std::string deflated_by_zlib(opkg::Bytes data, std::mt19937& random, bool is_mixed) {
  std::string packed(2 * data.size() + 100, '\0');
  std::span<char> room(packed);
  z_stream stream = {};
  REQUIRE(deflateInit2(&stream, 4, Z_DEFLATED, -MAX_WBITS, 4, Z_DEFAULT_STRATEGY) == Z_OK);
  while (is_mixed && !data.empty()) {
    opkg::Bytes part = data.substr(0, random() % 20'000);
    data.remove_prefix(part.size());
    const int flush = std::array{Z_BLOCK, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH}[random() % 3];
    opkg::run_stream(stream, part, room, [&] {
      deflate(&stream, flush);
      return deflateParams(&stream, static_cast<int>(random() % 5), static_cast<int>(random() % 5));
    });
  }
  REQUIRE(opkg::run_stream(stream, data, room, [&] { return deflate(&stream, Z_FINISH); }) ==
          Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

struct ZlibsReading {
  std::optional<std::string> data;  // if the stream is sound
  std::vector<size_t> block_ends;
};

ZlibsReading read_by_zlib(opkg::Bytes packed, size_t most) {
  ZlibsReading reading;
  std::string data(most, '\0');
  std::span<char> room(data);
  z_stream stream = {};
  REQUIRE(inflateInit2(&stream, -MAX_WBITS) == Z_OK);
  int status = Z_OK;
  while (status == Z_OK) {
    status = opkg::run_stream(stream, packed, room, [&] { return inflate(&stream, Z_BLOCK); });
    if (status == Z_OK && (stream.data_type & 128) != 0) {
      reading.block_ends.push_back((stream.total_in * 8) - (stream.data_type & 7));
    }
  }
  if (status == Z_STREAM_END) reading.data = data.substr(0, stream.total_out);
  inflateEnd(&stream);
  return reading;
}

std::optional<std::string> read_by_inflater(opkg::Bytes packed, size_t piece_size) try {
  opkg::Inflater inflater;
  std::string data;
  while (!inflater.has_ended()) {
    const bool had_input = !packed.empty();
    if (inflater.wants_input()) {
      inflater.add_input(packed.substr(0, piece_size));
      packed.remove_prefix(std::min(piece_size, packed.size()));
    }
    const std::optional<opkg::Bytes> more = inflater.step();
    if (!more && !had_input) return std::nullopt;
    data += more.value_or("");
  }
  return data;
} catch (const opkg::FormatError&) {
  return std::nullopt;
}

}  // namespace

TEST_CASE("inflater: it reads blocks of every kind, however the input arrives") {
  std::mt19937 random(GENERATE(1, 2, 3));
  // The zeros make one block that is larger than the inflater's buffer.
  const std::string data = varied_data(random, 900'000) + std::string(2'000'000, '\0') + "end";
  for (const std::string& packed : {deflated_by_zlib(data, random, false),
                                    deflated_by_zlib(data, random, true), opkg::deflated(data)}) {
    for (const size_t piece_size : {size_t{777}, size_t{100'000}, packed.size() + 1}) {
      CHECK((read_by_inflater(packed + "x", piece_size) == data));
    }
    CHECK((read_by_inflater(packed, 100'000) == data));
    CHECK(!read_by_inflater(packed.substr(0, packed.size() - 1), 100'000));
  }
}

TEST_CASE("inflater: what zlib makes of a damaged stream, it does too") {
  std::mt19937 random(4);
  const std::string packed = deflated_by_zlib(varied_data(random, 30'000), random, false) + "x";
  for (int round = 0; round < 300; ++round) {
    std::string damaged = packed;
    char& byte = damaged[random() % packed.size()];
    byte = static_cast<char>(byte ^ (1 << (random() % 8)));
    INFO(round);
    CHECK((read_by_inflater(damaged, damaged.size()) == read_by_zlib(damaged, 100'000).data));
  }
}

// The inflater would fall back on zlib without these two, and be right but slow.
TEST_CASE("inflater: most blocks' ends are told without decoding, and none wrongly") {
  std::mt19937 random(5);
  const std::string packed = deflated_by_zlib(varied_data(random, 900'000), random, false);
  size_t start = 0;
  size_t asked = 0;
  size_t told = 0;
  for (const size_t end : read_by_zlib(packed, 900'001).block_ends) {
    if (opkg::has_own_codes(packed, start)) {
      const std::optional<size_t> found = opkg::end_of_block(packed, start, (end + 7) / 8);
      CHECK(found.value_or(end) == end);
      told += found ? 1 : 0;
      ++asked;
    }
    start = end;
  }
  CHECK(asked > 50);
  CHECK(told > asked * 8 / 10);
}

TEST_CASE("inflater: a block may follow its history at any bit") {
  for (size_t bit = 0; bit < 8; ++bit) {
    std::string output(7, '\0');
    std::string stream(output.size() + opkg::kHistoryOverhead, '\xff');
    const size_t start = (stream.size() * 8) + bit;
    // An empty last block with the fixed codes: two ones and eight zeros. Ones come before it.
    stream += {static_cast<char>((4 << bit) - 1), static_cast<char>((3 << bit) >> 8), '\0'};
    stream.erase(0, opkg::put_history_before(stream, start, "history"));
    CHECK(opkg::inflate_whole(stream, output));
    CHECK(output == "history");
  }
}

TEST_CASE("deflate: parts of any size join into one stream") {
  std::mt19937 random(6);
  const std::string source = varied_data(random, 400'000);
  std::string data;
  std::string packed;
  for (int part = 0; part < 100; ++part) {
    const std::string more = source.substr(random() % 200'000, random() % (1U << (part % 18)));
    data += more;
    packed += opkg::deflated(more, part == 99);
  }
  CHECK((read_by_zlib(packed, data.size() + 1).data == data));
}

TEST_CASE("deflate: a file gives the same bytes whether it is in memory or comes in pieces") {
  std::mt19937 random(7);
  const std::string data = varied_data(random, 100'000) + std::string(2'500'000, 'x');
  const opkg::Entry entry = opkg::generated_entry("file", data);
  std::string whole;
  std::string in_pieces;
  opkg::deflate_file(opkg::Bytes(data), [&](opkg::Bytes bytes) { whole += bytes; });
  CHECK(opkg::deflate_file(opkg::FileBytes(entry), [&](opkg::Bytes bytes) {
          in_pieces += bytes;
        }) == crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()));
  CHECK((whole == in_pieces));
  CHECK((read_by_zlib(whole, data.size() + 1).data == data));
}

}  // namespace test
