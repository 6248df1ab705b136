#include "container/deflate.h"

#include <libdeflate.h>
#include <llvm/ADT/SmallString.h>

#include <memory>
#include <stdexcept>

#include "container/inflater.h"

namespace opkg {
namespace {

// The fastest of libdeflate's levels that makes real packages no larger than `gzip -4` does, which
// is what CANN asks of makeself. docs/performance.md has the comparison.
constexpr int kDeflateLevel = 2;

// libdeflate ends every stream that it writes. So that another may follow, this takes the mark off
// its last block, and adds an empty block of the stored kind, which ends on a whole byte.
void leave_open(std::string& stream) {
  constexpr uint64_t kBlockHeaderBits = 3;
  Inflater inflater;
  inflater.add_input(stream += '\0');  // It takes the quick way only if something follows.
  while (!inflater.has_ended()) {
    if (!inflater.step()) throw std::logic_error("libdeflate wrote a stream without an end");
  }
  char& marked = stream[inflater.block_start() / 8];
  marked = static_cast<char>(marked ^ (1 << (inflater.block_start() % 8)));
  // That block's header is zeros, as is the padding that is there. Its length and the complement of
  // its length follow.
  stream.resize((inflater.position() + kBlockHeaderBits + 7) / 8);
  stream += kEndOfPart;
}

}  // namespace

uint32_t crc32_of(Bytes bytes, uint32_t so_far) {
  // libdeflate takes a null pointer as a request to start anew.
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

std::string deflated(Bytes data, bool is_last) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kDeflateLevel), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const size_t most = libdeflate_deflate_compress_bound(compressor.get(), data.size());
  llvm::SmallString<0> room;
  room.resize_for_overwrite(most);
  const size_t size = libdeflate_deflate_compress(compressor.get(), data.empty() ? "" : data.data(),
                                                  data.size(), room.data(), most);
  if (size == 0) throw std::logic_error("libdeflate could not compress a block");
  std::string stream;
  stream.reserve(size + 1 + kEndOfPart.size());
  stream.append(room.data(), size);
  if (!is_last) leave_open(stream);
  return stream;
}

bool inflate_part(std::string packed, InflatedPart& output) {
  // If the bytes are whole blocks, then this empty last block makes a stream of them.
  packed.append("\x01").append(kEndOfPart);
  size_t used = 0;
  return libdeflate_deflate_decompress_ex(new_libdeflate_decompressor().get(), packed.data(),
                                          packed.size(), output.data(), output.size(), &used,
                                          nullptr) == LIBDEFLATE_SUCCESS &&
         used == packed.size();
}

uint32_t deflate_file(const FileBytes& bytes, const ByteSink& sink) {
  uint32_t crc = 0;
  std::string part;
  bytes.for_each_piece([&](Bytes piece) {
    crc = crc32_of(piece, crc);
    while (part.size() + piece.size() > kDeflatedPartSize) {
      const size_t missing = kDeflatedPartSize - part.size();
      sink(deflated(part.append(piece, 0, missing), false));
      piece.remove_prefix(missing);
      part.clear();
    }
    part += piece;
  });
  sink(deflated(part));
  return crc;
}

bool inflate_whole(Bytes input, std::span<char> output) {
  return libdeflate_deflate_decompress(new_libdeflate_decompressor().get(), input.data(),
                                       input.size(), output.data(), output.size(),
                                       nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace opkg
