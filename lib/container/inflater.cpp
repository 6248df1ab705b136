#include "container/inflater.h"

#include <libdeflate.h>
#include <zlib.h>

#include <utility>

#include "container/compression.h"
#include "container/deflate_block.h"

namespace opkg {
namespace {

constexpr size_t kHistorySize = size_t{1} << MAX_WBITS;
constexpr size_t kRoomBeforeInput = kHistorySize + kHistoryOverhead;
// Nearly all compressors write blocks that are smaller than this.
constexpr size_t kLookahead = size_t{320} << 10;

void free_zlib(z_stream* stream) {
  inflateEnd(stream);
  std::default_delete<z_stream>()(stream);
}

}  // namespace

LibdeflateDecompressor new_libdeflate_decompressor() {
  LibdeflateDecompressor made(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!made) throw std::bad_alloc();
  return made;
}

Inflater::Inflater(std::string_view name)
    : name_(name), zlib_(new z_stream(), free_zlib), input_(kRoomBeforeInput, '\0') {
  if (inflateInit2(zlib_.get(), -MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

void Inflater::set_history(Bytes output) {
  const size_t size = std::min(output.size(), kHistorySize);
  history_ = {output_->data(), output.copy(output_->data(), size, output.size() - size)};
}

bool Inflater::wants_input() const { return rest().size() < kLookahead; }

void Inflater::add_input(Bytes bytes) {
  if (next_ > kRoomBeforeInput + kLookahead) {
    input_.erase(0, next_ - kRoomBeforeInput);
    next_ = kRoomBeforeInput;
  }
  input_ += bytes;
  added_ += bytes.size();
}

void Inflater::begin_gzip_member() {
  constexpr int kGzipWrapper = 16;
  inflateReset2(zlib_.get(), MAX_WBITS + kGzipWrapper);
  place_ = Place::in_gzip_header;
  has_ended_ = false;
  history_ = history_.first(0);
}

std::optional<Bytes> Inflater::step() {
  std::optional<Bytes> output;
  if (place_ == Place::between_blocks) {
    block_start_ = position();
    output = whole_block();
    if (!output) hand_over_to_zlib();
  }
  return output ? output : step_of_zlib();
}

std::optional<Bytes> Inflater::whole_block() {
  const size_t start = (next_ * 8) - unused_bits_;
  if (!has_own_codes(input_, start)) return std::nullopt;

  // The block stays where it is, and shares its first byte with those that are put before it.
  char& first = input_[start / 8];
  const char original = first;
  first = static_cast<char>(first | (1 << (start % 8)));
  const size_t offset = put_history_before(input_, start, {history_.data(), history_.size()});
  size_t used = 0;
  size_t made = 0;
  const libdeflate_result result =
      libdeflate_deflate_decompress_ex(libdeflate_.get(), &input_[offset], input_.size() - offset,
                                       output_->data(), output_->size(), &used, &made);
  first = original;
  // Whatever became of the block, libdeflate has first copied the history.
  history_ = {output_->data(), history_.size()};
  // libdeflate reads zeros past the input's end, so a block that reaches it may be cut short.
  if (result != LIBDEFLATE_SUCCESS || offset + used >= input_.size()) return std::nullopt;

  const std::optional<size_t> end = end_of_block(input_, start, offset + used);
  if (!end) return std::nullopt;
  has_ended_ = is_last_block(input_, start);
  next_ = offset + used;
  unused_bits_ = (next_ * 8) - *end;
  zlib_is_up_to_date_ = false;
  return hand_out(history_.size(), made);
}

void Inflater::hand_over_to_zlib() {
  place_ = Place::in_block;
  if (std::exchange(zlib_is_up_to_date_, true)) return;
  inflateReset2(zlib_.get(), -MAX_WBITS);
  inflatePrime(zlib_.get(), static_cast<int>(unused_bits_),
               static_cast<uint8_t>(input_[next_ - 1]) >> (8 - unused_bits_));
  if (inflateSetDictionary(zlib_.get(), reinterpret_cast<const Bytef*>(history_.data()),
                           static_cast<uInt>(history_.size())) != Z_OK) {
    throw std::bad_alloc();
  }
}

std::optional<Bytes> Inflater::step_of_zlib() {
  // What zlib reports in `data_type`.
  constexpr int kUnusedBits = 7;
  constexpr int kInLastBlock = 64;
  constexpr int kBetweenBlocks = 128;

  Bytes input = rest();
  if (history_.data() - output_->data() > std::ssize(*output_) / 2) {
    std::ranges::copy(history_, output_->data());
    history_ = {output_->data(), history_.size()};
  }
  const size_t start = history_.data() - output_->data() + history_.size();
  std::span<char> room = std::span(*output_).subspan(start);
  const int status = run_stream(*zlib_, input, room, [&] { return inflate(zlib_.get(), Z_BLOCK); });
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK && status != Z_BUF_ERROR) {
    throw_damaged(name_, zlib_->msg != nullptr ? zlib_->msg : zError(status));
  }
  next_ = input_.size() - input.size();
  if ((zlib_->data_type & kBetweenBlocks) != 0) {
    zlib_is_up_to_date_ = place_ != Place::in_gzip_header;
    place_ = Place::between_blocks;
    unused_bits_ = zlib_->data_type & kUnusedBits;
    has_ended_ = (zlib_->data_type & kInLastBlock) != 0;
  } else if (status == Z_BUF_ERROR) {
    return std::nullopt;
  }
  return hand_out(start, output_->size() - room.size());
}

// The new output lies right behind the history.
Bytes Inflater::hand_out(size_t start, size_t end) {
  const size_t kept = std::min(history_.size() + end - start, kHistorySize);
  history_ = std::span(*output_).first(end).last(kept);
  return Bytes(output_->data(), end).substr(start);
}

}  // namespace opkg
