#include "container/deflate_block.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

namespace opkg {
namespace {

enum BlockKind : uint8_t { kStoredBlock, kFixedCodes, kOwnCodes, kNoBlock };

constexpr size_t kEndSymbol = 256;
constexpr size_t kLongestCode = 15;

// Reads up to 16 bits. Past the end there are zeros.
size_t bits_at(Bytes stream, size_t position, size_t count) {
  uint32_t word = 0;
  if ((position / 8) + sizeof word <= stream.size()) {
    std::memcpy(&word, &stream[position / 8], sizeof word);
  } else if (position / 8 < stream.size()) {
    stream.copy(reinterpret_cast<char*>(&word), sizeof word, position / 8);
  }
  return (word >> (position % 8)) & ((1U << count) - 1);
}

// A block lists only the lengths of its codes. They are handed out from the shortest to the
// longest, and by symbol within one length. The result is in the order of the stream's bits.
size_t huffman_code(std::span<const uint8_t> lengths, size_t symbol) {
  size_t taken = 0;
  for (size_t other = 0; other < lengths.size(); ++other) {
    const size_t longest = lengths[symbol] - (other < symbol ? 0 : 1);
    // A length of 0 means no code, and wraps around here.
    const bool comes_first = lengths[other] - size_t{1} < longest;
    taken += size_t{comes_first} << (kLongestCode - lengths[other]);
  }
  size_t code = 0;
  for (size_t bit = 0; bit < lengths[symbol]; ++bit) {
    code |= ((taken >> (kLongestCode - 1 - bit)) & 1) << bit;
  }
  return code;
}

// Reads the lengths of a block's codes for literals, its end and matches. That list is itself
// compressed, with codes of at most seven bits, of which the last three stand for runs.
std::vector<uint8_t> code_lengths(Bytes stream, size_t position) {
  constexpr size_t kLongestListCode = 7;
  constexpr auto kListOrder =
      std::to_array<uint8_t>({16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15});
  const auto take = [&](size_t count) {
    position += count;
    return bits_at(stream, position - count, count);
  };
  take(3);
  const size_t count = kEndSymbol + 1 + take(5);
  take(5);
  std::array<uint8_t, kListOrder.size()> list_lengths = {};
  for (const uint8_t symbol : std::span(kListOrder).first(4 + take(4))) {
    list_lengths[symbol] = static_cast<uint8_t>(take(3));
  }
  std::array<uint8_t, 1 << kLongestListCode> symbol_of = {};
  for (const uint8_t symbol : kListOrder) {
    if (list_lengths[symbol] == 0) continue;
    for (size_t bits = huffman_code(list_lengths, symbol); bits < symbol_of.size();
         bits += size_t{1} << list_lengths[symbol]) {
      symbol_of[bits] = symbol;
    }
  }

  std::vector<uint8_t> lengths;
  lengths.reserve(2 * count);
  while (lengths.size() < count) {
    const uint8_t symbol = symbol_of[bits_at(stream, position, kLongestListCode)];
    position += list_lengths[symbol];
    if (symbol <= kLongestCode) {
      lengths.push_back(symbol);
    } else if (symbol == 16) {
      lengths.resize(lengths.size() + 3 + take(2), lengths.empty() ? 0 : lengths.back());
    } else {
      lengths.resize(lengths.size() + (symbol == 17 ? 3 + take(3) : 11 + take(7)));
    }
  }
  lengths.resize(count);
  return lengths;
}

// A stored block goes on, at the next whole byte, with its length and the complement of that.
bool may_start_block(Bytes stream, size_t start) {
  const size_t kind = bits_at(stream, start + 1, 2);
  const size_t length_at = (start + 3 + 7) / 8 * 8;
  if (length_at + 32 > stream.size() * 8) return true;
  if (kind != kStoredBlock) return kind != kNoBlock;
  return (bits_at(stream, length_at, 16) ^ bits_at(stream, length_at + 16, 16)) == UINT16_MAX;
}

}  // namespace

bool is_last_block(Bytes stream, size_t start) { return bits_at(stream, start, 1) == 1; }

bool has_own_codes(Bytes stream, size_t start) {
  return bits_at(stream, start + 1, 2) == kOwnCodes;
}

size_t put_history_before(std::span<char> stream, size_t start, Bytes history) {
  // An empty block of 93 bits, whose only codes are one for its end and an unused one for a
  // distance. Its second byte may declare more of those, and each adds one zero bit to the block.
  // So it can end at any bit, while the stored block before it ends on a whole byte.
  std::string filler("\x04\xc0\x01\x05\0\0\0\0\xa0\xff\xaf\x03\0", 13);
  const size_t added = (start + 8 - (93 % 8)) % 8;
  filler[1] = static_cast<char>(filler[1] | added);
  filler.resize(((93 + added) / 8) + 1);
  filler.back() = static_cast<char>(filler.back() | (stream[start / 8] & (0xFF << (start % 8))));

  const auto size = static_cast<uint16_t>(history.size());
  const std::array<uint16_t, 2> sizes = {size, static_cast<uint16_t>(~size)};
  size_t place = (start / 8) + 1;
  for (const Bytes part :
       {Bytes(filler), history, Bytes(reinterpret_cast<const char*>(sizes.data()), sizeof sizes)}) {
    place -= part.size();
    part.copy(&stream[place], part.size());
  }
  stream[--place] = kStoredBlock;
  return place;
}

// A block's last bits are the code of its end. Mostly, that fits only one of the eight places.
std::optional<size_t> end_of_block(Bytes stream, size_t start, size_t size) {
  const std::vector<uint8_t> lengths = code_lengths(stream, start);
  const size_t length = lengths[kEndSymbol];
  const size_t code = huffman_code(lengths, kEndSymbol);
  std::optional<size_t> found;
  for (size_t end = (size * 8) - 7; end <= size * 8; ++end) {
    if (end < start + length || bits_at(stream, end - length, length) != code) continue;
    if (!is_last_block(stream, start) && !may_start_block(stream, end)) continue;
    if (found) return std::nullopt;
    found = end;
  }
  return found;
}

}  // namespace opkg
