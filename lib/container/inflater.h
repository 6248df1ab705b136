#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "base/text.h"

struct libdeflate_decompressor;
struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib names it.

namespace opkg {

using LibdeflateDecompressor =
    std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>;
LibdeflateDecompressor new_libdeflate_decompressor();

// Inflates a deflate stream of any size, in little memory.
//
// libdeflate inflates in 0.4x the time of zlib, but it takes only a whole stream at once. So it is
// given each block as a stream of its own: first the output that the block may refer back to, then
// the block, marked as the last. zlib takes the blocks that are very large, unusual or damaged, and
// so it alone words the errors.
class Inflater {
 public:
  // `name` is what errors call the data.
  explicit Inflater(std::string_view name = "deflate");

  // Before the first step: the output that came before the input, which may refer back to it.
  void set_history(Bytes output);
  // More input now would make the next step quicker.
  bool wants_input() const;
  void add_input(Bytes bytes);
  // Returns some output, which may be empty and is valid until the next call. There is no result if
  // more input is needed. Raises a FormatError for damaged data.
  std::optional<Bytes> step();

  bool has_ended() const { return has_ended_; }
  // After the end, or before the first step: the input that is left.
  Bytes rest() const { return Bytes(input_).substr(next_); }
  void skip(size_t count) { next_ += count; }
  // Goes on to a new stream, which starts with gzip's header. Its trailer is left to the caller.
  void begin_gzip_member();

  // These count the bits of all input: up to the latest block, and up to the end once it is
  // reached.
  uint64_t block_start() const { return block_start_; }
  uint64_t position() const { return ((added_ - rest().size()) * 8) - unused_bits_; }

 private:
  enum class Place : uint8_t { in_gzip_header, between_blocks, in_block };
  using Output = std::array<char, size_t{896} << 10>;

  std::optional<Bytes> whole_block();
  void hand_over_to_zlib();
  std::optional<Bytes> step_of_zlib();
  Bytes hand_out(size_t start, size_t end);

  std::string_view name_;
  LibdeflateDecompressor libdeflate_ = new_libdeflate_decompressor();
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> zlib_;
  bool zlib_is_up_to_date_ = false;

  // The input that is left starts at `next_`. Before it is room for whole_block() to write in.
  std::string input_;
  size_t next_ = input_.size();
  size_t unused_bits_ = 0;  // between blocks: how many of the byte before `next_` are left too
  uint64_t added_ = 0;
  uint64_t block_start_ = 0;
  Place place_ = Place::between_blocks;
  bool has_ended_ = false;

  std::unique_ptr<Output> output_ = std::make_unique_for_overwrite<Output>();
  std::span<char> history_{output_->data(), 0};  // the end of the output so far
};

}  // namespace opkg
