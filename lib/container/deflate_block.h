#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/text.h"

// The little that opkg must know of deflate's blocks (RFC 1951) to give them to libdeflate one by
// one. A block starts and ends at any bit, so positions here count bits.
namespace opkg {

// A block's first bit says that it is the stream's last.
bool is_last_block(Bytes stream, size_t start);

// True for the usual kind of block, which starts with the Huffman codes that it uses.
bool has_own_codes(Bytes stream, size_t start);

// Writes blocks that hold `history` and nothing else, so that they end just before the bit `start`
// of `stream`. There must be room for the history and kHistoryOverhead more. Returns the place of
// their first byte.
inline constexpr size_t kHistoryOverhead = 32;
size_t put_history_before(std::span<char> stream, size_t start, Bytes history);

// Where a sound block with its own codes ends, given the size of the stream up to and with its last
// byte. There is no result if that cannot be told without decoding the block.
std::optional<size_t> end_of_block(Bytes stream, size_t start, size_t size);

}  // namespace opkg
