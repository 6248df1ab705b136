#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "container/compression.h"
#include "package/entry.h"

// Deflate is the compression inside gzip and zip files. These functions may run on several threads
// at once. inflater.h reads a stream of any size.
namespace opkg {

// How much is compressed at once. Larger parts would save only a thousandth of the size, and malloc
// would not reuse their buffers.
inline constexpr size_t kDeflatedPartSize = size_t{768} << 10;

// The CRC-32 of gzip and zip. `so_far` is that of the bytes before these.
uint32_t crc32_of(Bytes bytes, uint32_t so_far = 0);

// Compresses one part of a deflate stream. The parts do not depend on each other, and join by being
// written in a row. The result depends on nothing but the arguments.
std::string deflated(Bytes data, bool is_last = true);

// Every part but the last ends with these bytes.
inline constexpr Bytes kEndOfPart{"\0\0\xff\xff", 4};

// Undoes deflated() for a part of kDeflatedPartSize that is not the last. Returns false if `packed`
// is anything else.
using InflatedPart = std::array<char, kDeflatedPartSize>;
bool inflate_part(std::string packed, InflatedPart& output);

// Hands the file to `sink` as one deflate stream, and returns the CRC-32 of its bytes.
uint32_t deflate_file(const FileBytes& bytes, const ByteSink& sink);

// Inflates the stream that starts `input`, and returns true if it is sound and fills `output`
// exactly.
bool inflate_whole(Bytes input, std::span<char> output);

}  // namespace opkg
