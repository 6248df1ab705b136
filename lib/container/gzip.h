#pragma once

#include <zlib.h>

#include <deque>
#include <functional>
#include <future>
#include <string>

#include "base/text.h"

// gzip through zlib itself: libarchive's filter uses one core, and does not check the CRC.
namespace opkg {

using ByteSink = std::function<void(Bytes)>;
// Gives the next bytes, valid until the next call; none at the end.
using ByteSource = std::function<Bytes()>;

inline bool has_gzip_magic(Bytes bytes) { return bytes.starts_with("\x1f\x8b"); }

// Compresses blocks on all cores into one gzip member, the same for any number of cores.
class GzipWriter {
 public:
  explicit GzipWriter(ByteSink sink);
  void write(Bytes bytes);
  void finish();

 private:
  struct Block {
    std::string compressed;
    uLong crc;
    size_t size;
  };
  static Block compress(const std::string& input, size_t history_size, bool is_last);
  void submit(bool is_last);
  void emit_oldest();

  ByteSink sink_;
  std::string input_;  // the end of the previous block, then the current one
  size_t history_size_ = 0;
  std::deque<std::future<Block>> running_;
  uLong crc_ = 0;
  uint64_t size_ = 0;
};

// Raises a FormatError if the stream is cut short or damaged.
class GzipReader {
 public:
  explicit GzipReader(ByteSource source);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  Bytes next();

 private:
  ByteSource source_;
  z_stream stream_ = {};
  std::string output_;
  bool is_between_members_ = false;
};

}  // namespace opkg
