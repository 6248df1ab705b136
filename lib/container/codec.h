#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/text.h"

// What a compression must offer, one file each. They call their libraries directly: libarchive's
// filters use one core, skip gzip's CRC, limit no memory, and may start another program.
namespace opkg {

// How far back compressed data may refer, which is the memory that undoing it takes. It is zstd's
// own limit, and twice what `xz -9` needs.
inline constexpr int kLargestWindowBits = 27;
inline constexpr uint64_t kLargestWindow = uint64_t{1} << kLargestWindowBits;

class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Takes from the front of `input`, fills the front of `output`, and shortens both. An empty
  // `input` means that no more will come. True once the data has ended as it should.
  virtual bool decode(Bytes& input, std::span<char>& output) = 0;
  // Is shown all the output in order, perhaps on another thread, and at last an empty piece. Work
  // that is left for here does not hold up decode().
  virtual void check(Bytes /*output*/) {}
};

// Compresses in blocks of a fixed size, so that the bytes do not depend on the number of threads.
class Encoder {
 public:
  struct Shape {
    size_t block_size;
    size_t history_size = 0;  // how much of the block before it a block may refer to
  };
  struct Block {
    std::string compressed;
    uint64_t size = 0;  // before compression
    uint64_t note = 0;  // what else the trailer must know of it
  };

  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  virtual Shape shape() const = 0;
  virtual std::string header() const { return {}; }
  // Runs on several threads at once.
  virtual Block compress(Bytes history, Bytes data, bool is_last) const = 0;
  // Is told of each block, in order.
  virtual void record(const Block& /*block*/) {}
  virtual std::string trailer() const { return {}; }
};

std::unique_ptr<Decoder> gzip_decoder();
std::unique_ptr<Decoder> xz_decoder();
std::unique_ptr<Decoder> zstd_decoder();
std::unique_ptr<Decoder> bzip2_decoder();

std::unique_ptr<Encoder> gzip_encoder();
std::unique_ptr<Encoder> xz_encoder();
std::unique_ptr<Encoder> zstd_encoder();

// The FormatErrors of a decoder.
[[noreturn]] void throw_damaged(std::string_view compression, std::string_view cause);
[[noreturn]] void throw_window_too_large(std::string_view compression);

// For the libraries whose streams have zlib's shape: runs `step` on what is left of both buffers,
// and shortens them by what it used.
template <typename Stream, typename Step>
auto run_stream(Stream& stream, Bytes& input, std::span<char>& output, const Step& step) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<decltype(stream.avail_in)>(input.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
  stream.avail_out = static_cast<decltype(stream.avail_out)>(output.size());
  const auto status = step();
  input.remove_prefix(input.size() - stream.avail_in);
  output = output.last(stream.avail_out);
  return status;
}

}  // namespace opkg
