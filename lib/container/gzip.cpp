#include "container/gzip.h"

#include "base/error.h"
#include "base/parallel.h"

namespace opkg {
namespace {

constexpr int kLevel = 4;  // what CANN asks of makeself
constexpr size_t kBlockSize = size_t{512} << 10;
constexpr size_t kWindowSize = size_t{32} << 10;
constexpr int kGzipWrapper = 16;
// No name and no time, so that the bytes depend on the content alone.
constexpr std::string_view kHeader{"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10};

Bytef* zlib_bytes(Bytes bytes) { return reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data())); }

}  // namespace

GzipWriter::GzipWriter(ByteSink sink) : sink_(std::move(sink)) { sink_(kHeader); }

// Each block may refer back into the one before, and ends on a byte boundary, so the blocks join
// into one deflate stream.
GzipWriter::Block GzipWriter::compress(const std::string& input, size_t history_size,
                                       bool is_last) {
  const Bytes data = Bytes(input).substr(history_size);
  Block block{.compressed = std::string(compressBound(data.size()) + 64, '\0'),
              .crc = crc32_z(0, zlib_bytes(data), data.size()),
              .size = data.size()};
  z_stream stream = {};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  deflateSetDictionary(&stream, zlib_bytes(input), static_cast<uInt>(history_size));
  stream.next_in = zlib_bytes(data);
  stream.avail_in = static_cast<uInt>(data.size());
  stream.next_out = zlib_bytes(block.compressed);
  stream.avail_out = static_cast<uInt>(block.compressed.size());
  const int status = deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  const bool is_whole = status == (is_last ? Z_STREAM_END : Z_OK) && stream.avail_out > 0;
  block.compressed.resize(stream.total_out);
  deflateEnd(&stream);
  if (!is_whole) throw std::logic_error("zlib could not compress a block");
  return block;
}

void GzipWriter::write(Bytes bytes) {
  while (!bytes.empty()) {
    input_.reserve(kWindowSize + kBlockSize);
    const Bytes part = bytes.substr(0, history_size_ + kBlockSize - input_.size());
    input_ += part;
    bytes.remove_prefix(part.size());
    if (input_.size() == history_size_ + kBlockSize) submit(false);
  }
}

void GzipWriter::submit(bool is_last) {
  // One block more than there are cores, so that none idles while the oldest is written.
  if (running_.size() > worker_count()) emit_oldest();
  std::string history = input_.substr(input_.size() - std::min(input_.size(), kWindowSize));
  running_.push_back(start_task([input = std::move(input_), kept = history_size_, is_last] {
    return compress(input, kept, is_last);
  }));
  input_ = std::move(history);
  history_size_ = input_.size();
}

void GzipWriter::emit_oldest() {
  const Block block = running_.front().get();
  running_.pop_front();
  crc_ = crc32_combine(crc_, block.crc, static_cast<z_off_t>(block.size));
  size_ += block.size;
  sink_(block.compressed);
}

void GzipWriter::finish() {
  submit(true);
  while (!running_.empty()) emit_oldest();
  const uint64_t trailer = crc_ | (size_ << 32);
  sink_({reinterpret_cast<const char*>(&trailer), sizeof trailer});
}

GzipReader::GzipReader(ByteSource source) : source_(std::move(source)), output_(kBlockSize, '\0') {
  if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
}

GzipReader::~GzipReader() { inflateEnd(&stream_); }

Bytes GzipReader::next() {
  stream_.next_out = zlib_bytes(output_);
  stream_.avail_out = static_cast<uInt>(output_.size());
  while (stream_.avail_out == output_.size()) {
    if (stream_.avail_in == 0) {
      const Bytes input = source_();
      stream_.next_in = zlib_bytes(input);
      stream_.avail_in = static_cast<uInt>(input.size());
    }
    // Like gzip, read on into a further member and ignore anything else that follows.
    if (is_between_members_) {
      if (stream_.avail_in == 0 || *stream_.next_in != 0x1f) break;
      inflateReset(&stream_);
    }
    const int status = inflate(&stream_, Z_NO_FLUSH);
    is_between_members_ = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR) throw FormatError("it is cut short: its gzip data ends early");
    if (status != Z_OK && status != Z_STREAM_END) {
      throw FormatError(format("its gzip data is damaged: {}",
                               stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
  }
  return {output_.data(), output_.size() - stream_.avail_out};
}

}  // namespace opkg
