#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>

#include "container/codec.h"

namespace opkg {

using ByteSink = std::function<void(Bytes)>;
// Gives the next bytes, valid until the next call; none at the end.
using ByteSource = std::function<Bytes()>;

struct Compression {
  std::string_view name;  // also the program that undoes it
  std::string_view magic;
  // Without one, the compression is known only so that it can be refused by name.
  std::unique_ptr<Decoder> (*decoder)() = nullptr;
  std::unique_ptr<Encoder> (*encoder)() = nullptr;
  std::array<std::string_view, 2> tar_suffixes = {};  // if it has an encoder
};

// The compression of the data that starts so, or null.
const Compression* compression_of(Bytes head);

// Those that have an encoder. The first is the default.
std::vector<const Compression*> written_compressions();

[[noreturn]] void throw_unread_compression(std::string_view name);

// Compresses a stream on all cores. The bytes are the same for any number of them.
class Compressor {
 public:
  Compressor(const Compression& compression, ByteSink sink);
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;

  void write(Bytes bytes);
  void finish();

 private:
  void submit(bool is_last);
  void emit_oldest();

  std::unique_ptr<Encoder> encoder_;
  ByteSink sink_;
  std::string input_;  // the end of the previous block, then the current one
  size_t history_size_ = 0;
  std::deque<std::future<Encoder::Block>> running_;  // last, so that its threads end first
};

// Undoes a compression. While the caller works on one piece, another thread makes the next few.
// Raises a FormatError if the data is cut short or damaged, or would need too much memory.
class Decompressor {
 public:
  Decompressor(const Compression& compression, ByteSource source);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  // Valid until the next call; none at the end.
  Bytes next();

 private:
  Bytes next_unchecked();
  void fill(std::string& piece);
  void work_ahead();
  void stop();

  std::string_view name_;
  std::unique_ptr<Decoder> decoder_;
  ByteSource source_;
  Bytes input_;
  bool has_ended_ = false;
  size_t piece_size_ = 0;

  // A ring, long enough that on a busy machine neither thread waits for the other's every turn.
  std::array<std::string, 6> pieces_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t pieces_made_ = 0;
  size_t pieces_given_ = 0;
  bool is_stopped_ = false;
  std::future<void> thread_;  // last, so that it ends before the rest goes
};

}  // namespace opkg
