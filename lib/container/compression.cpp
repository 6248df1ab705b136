#include "container/compression.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/progress.h"

namespace opkg {
namespace {

// Pieces start small for a small archive's sake. Large ones wake the other thread less often.
constexpr size_t kSmallestPiece = size_t{64} << 10;
constexpr size_t kLargestPiece = size_t{512} << 10;

constexpr std::array kCompressions = {
    Compression{"gzip", "\x1f\x8b", gzip_decoder, gzip_encoder, {".tar.gz", ".tgz"}},
    Compression{"xz", "\xfd\x37zXZ", xz_decoder, xz_encoder, {".tar.xz", ".txz"}},
    Compression{"zstd", "\x28\xb5\x2f\xfd", zstd_decoder, zstd_encoder, {".tar.zst", ".tzst"}},
    Compression{"zstd", "\x50\x2a\x4d\x18", zstd_decoder},  // pzstd starts with a note
    Compression{"bzip2", "BZh", bzip2_decoder},
    Compression{"lz4", "\x04\x22\x4d\x18"},
    Compression{"lz4", "\x02\x21\x4c\x18"},
    Compression{"lzo", "\x89LZO"},
    Compression{"lzip", "LZIP\x01"},
    Compression{"compress", "\x1f\x9d"},
    Compression{"7z", "7z\xbc\xaf"},
    Compression{"rar", "Rar!\x1a"},
};

}  // namespace

const Compression* compression_of(Bytes head) {
  for (const Compression& compression : kCompressions) {
    if (head.starts_with(compression.magic)) return &compression;
  }
  return nullptr;
}

std::vector<const Compression*> written_compressions() {
  std::vector<const Compression*> written;
  for (const Compression& compression : kCompressions) {
    if (compression.encoder != nullptr) written.push_back(&compression);
  }
  return written;
}

void throw_unread_compression(std::string_view name) {
  std::vector<std::string_view> read;
  for (const Compression& compression : kCompressions) {
    if (compression.decoder != nullptr && !has(read, compression.name)) {
      read.push_back(compression.name);
    }
  }
  throw FormatError(format("it is packed with {}, and opkg reads only {}; unpack it first", name,
                           join(read, ", ")));
}

void throw_damaged(std::string_view compression, std::string_view cause) {
  throw FormatError(format("its {} data is damaged: {}", compression, cause));
}

void throw_window_too_large(std::string_view compression) {
  throw FormatError(
      format("its {0} data needs more memory than the limit of {1}; unpack it with {0} first",
             compression, human_size(kLargestWindow)));
}

Compressor::Compressor(const Compression& compression, ByteSink sink)
    : encoder_(compression.encoder()), sink_(std::move(sink)) {
  sink_(encoder_->header());
}

void Compressor::write(Bytes bytes) {
  const size_t block_size = encoder_->shape().block_size;
  while (!bytes.empty()) {
    const size_t full = history_size_ + block_size;
    input_.reserve(full);
    const Bytes part = bytes.substr(0, full - input_.size());
    input_ += part;
    bytes.remove_prefix(part.size());
    FileProgress::note_handled(part.size());
    if (input_.size() == full) submit(false);
  }
}

void Compressor::submit(bool is_last) {
  // One block more than there are cores, so that none idles while the oldest is written.
  if (running_.size() > worker_count()) emit_oldest();
  std::string history =
      input_.substr(input_.size() - std::min(input_.size(), encoder_->shape().history_size));
  running_.push_back(start_task([this, input = std::move(input_), kept = history_size_, is_last] {
    return encoder_->compress(Bytes(input).substr(0, kept), Bytes(input).substr(kept), is_last);
  }));
  input_ = std::move(history);
  history_size_ = input_.size();
}

void Compressor::emit_oldest() {
  const Encoder::Block block = running_.front().get();
  running_.pop_front();
  encoder_->record(block);
  sink_(block.compressed);
}

void Compressor::finish() {
  submit(true);
  while (!running_.empty()) emit_oldest();
  sink_(encoder_->trailer());
}

Decompressor::Decompressor(const Compression& compression, ByteSource source)
    : name_(compression.name), source_(std::move(source)) {
  if (compression.decoder == nullptr) throw_unread_compression(name_);
  decoder_ = compression.decoder();
  thread_ = start_task([this] {
    try {
      work_ahead();
    } catch (...) {
      stop();
      throw;
    }
    stop();
  });
}

Decompressor::~Decompressor() { stop(); }

void Decompressor::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
}

void Decompressor::work_ahead() {
  while (!has_ended_) {
    fill(pieces_[pieces_made_ % pieces_.size()]);
    std::unique_lock lock(mutex_);
    ++pieces_made_;
    changed_.notify_all();
    // The caller still holds the piece that it was given last.
    changed_.wait(lock,
                  [&] { return is_stopped_ || pieces_made_ - pieces_given_ + 1 < pieces_.size(); });
    if (is_stopped_) return;
  }
}

Bytes Decompressor::next() {
  const Bytes piece = next_unchecked();
  decoder_->check(piece);
  return piece;
}

Bytes Decompressor::next_unchecked() {
  if (!thread_.valid()) return {};
  if (thread_.wait_for(std::chrono::seconds(0)) == std::future_status::deferred) {
    fill(pieces_.front());  // There is no second thread.
    return pieces_.front();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_stopped_ || pieces_given_ < pieces_made_; });
  if (pieces_given_ < pieces_made_) {
    changed_.notify_all();
    return pieces_[pieces_given_++ % pieces_.size()];
  }
  lock.unlock();
  thread_.get();  // throws what stopped it
  return {};
}

void Decompressor::fill(std::string& piece) {
  piece_size_ = std::clamp(2 * piece_size_, kSmallestPiece, kLargestPiece);
  piece.resize(piece_size_);
  std::span<char> room(piece);
  while (!room.empty() && !has_ended_) {
    stop_if_interrupted();
    if (input_.empty()) input_ = source_();
    const size_t before = input_.size() + room.size();
    has_ended_ = decoder_->decode(input_, room);
    if (!has_ended_ && input_.size() + room.size() == before) {
      throw FormatError(format("it is cut short: its {} data ends early", name_));
    }
  }
  piece.erase(piece.size() - room.size());
}

}  // namespace opkg
