#include <zlib.h>

#include <utility>

#include "container/compression.h"
#include "container/deflate.h"
#include "container/inflater.h"
#include "container/part_inflater.h"

namespace opkg {
namespace {

// The header has no file name and no time, so that the output depends on the content alone.
constexpr std::string_view kHeader{"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10};

// A member ends with these facts of its content.
struct GzipTrailer {
  uint32_t crc = 0;
  uint32_t size = 0;  // It wraps around.

  void add(uint32_t next_crc, size_t next_size) {
    crc = static_cast<uint32_t>(crc32_combine(crc, next_crc, static_cast<z_off_t>(next_size)));
    size += static_cast<uint32_t>(next_size);
  }
};

// The blocks join into one deflate stream, and so into one member. A block's note is its CRC.
class GzipBlocks : public BlockFormat {
 public:
  size_t block_size() const override { return kDeflatedPartSize; }
  std::string header() const override { return std::string(kHeader); }

  Block compress(Bytes data, bool is_last) const override {
    return {.compressed = deflated(data, is_last), .size = data.size(), .note = crc32_of(data)};
  }

  void record(const Block& block) override {
    trailer_.add(static_cast<uint32_t>(block.note), block.size);
  }

  std::string trailer() const override {
    return {reinterpret_cast<const char*>(&trailer_), sizeof trailer_};
  }

 private:
  GzipTrailer trailer_;
};

class GzipDecoder : public Decoder {
 public:
  bool decode(Bytes& input, std::span<char>& output) override {
    if (!std::exchange(has_begun_, true)) begin(input);
    while (inflated_.empty() && parts_) {
      if (parts_->wants_input() && !input.empty()) {
        parts_->add_input(std::exchange(input, {}));
        return false;
      }
      take_part();
    }
    while (inflated_.empty()) {
      if (inflater_.wants_input() && !input.empty()) {
        inflater_.add_input(std::exchange(input, {}));
        return false;
      }
      if (is_between_members_) {
        // Like gzip, read on into a further member and ignore anything else that follows.
        if (!inflater_.rest().starts_with(kHeader.front())) return true;
        inflater_.begin_gzip_member();
        is_between_members_ = false;
      }
      if (!(inflater_.has_ended() ? check_trailer() : inflate_more())) return false;
    }
    const size_t count = inflated_.copy(output.data(), output.size());
    inflated_.remove_prefix(count);
    output = output.subspan(count);
    return false;
  }

 private:
  // opkg's files have this header. So have some of gzip's, in which no part is then found.
  void begin(Bytes& input) {
    if (input.size() > kHeader.size() && input.starts_with(kHeader)) {
      input.remove_prefix(kHeader.size());
      parts_ = std::make_unique<PartInflater>();
    } else {
      inflater_.begin_gzip_member();
    }
  }

  void take_part() {
    std::unique_ptr<PartInflater::Part> next = parts_->next();
    if (!next) {
      if (part_) inflater_.set_history({part_->bytes.data(), part_->bytes.size()});
      inflater_.add_input(std::move(*parts_).rest());
      parts_.reset();
    } else {
      inflated_ = {next->bytes.data(), next->bytes.size()};
      actual_.add(next->crc, inflated_.size());
    }
    part_ = std::move(next);
  }

  // These two return false if the input has run out.
  bool inflate_more() {
    const std::optional<Bytes> more = inflater_.step();
    if (!more) return false;
    inflated_ = *more;
    actual_.crc = crc32_of(inflated_, actual_.crc);
    actual_.size += static_cast<uint32_t>(inflated_.size());
    return true;
  }

  bool check_trailer() {
    GzipTrailer stated;
    if (inflater_.rest().copy(reinterpret_cast<char*>(&stated), sizeof stated) < sizeof stated) {
      return false;
    }
    inflater_.skip(sizeof stated);
    if (stated.crc != actual_.crc) throw_damaged("gzip", "incorrect data check");
    if (stated.size != actual_.size) throw_damaged("gzip", "incorrect length check");
    actual_ = {};
    is_between_members_ = true;
    return true;
  }

  bool has_begun_ = false;
  std::unique_ptr<PartInflater> parts_;
  std::unique_ptr<PartInflater::Part> part_;
  Inflater inflater_{"gzip"};  // for all that follows the parts
  Bytes inflated_;             // and not yet handed out
  GzipTrailer actual_;
  bool is_between_members_ = false;
};

std::unique_ptr<Decoder> gzip_decoder() { return std::make_unique<GzipDecoder>(); }
std::unique_ptr<Encoder> gzip_encoder() {
  return encoder_of_blocks(std::make_unique<GzipBlocks>());
}

const KnownCompression kGzip({.name = "gzip",
                              .magic = "\x1f\x8b",
                              .decoder = gzip_decoder,
                              .encoder = gzip_encoder,
                              .tar_suffixes = {".tar.gz", ".tgz"},
                              .is_default = true});

}  // namespace
}  // namespace opkg
