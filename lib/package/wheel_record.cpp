#include "package/wheel_record.h"

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/nettle-meta.h>

#include "base/error.h"
#include "base/limits.h"

namespace opkg {
namespace {

std::string hash_text(const nettle_hash& algorithm, std::span<const uint8_t> digest) {
  base64_encode_ctx encoder = {};
  base64url_encode_init(&encoder);
  std::string text(2 * digest.size(), '\0');
  const size_t size = base64_encode_update(&encoder, text.data(), digest.size(), digest.data());
  text.resize(size + base64_encode_final(&encoder, &text[size]));
  return std::string(algorithm.name).append("=").append(text, 0, text.find('='));
}

std::string record_hash(const nettle_hash& algorithm, const FileBytes& bytes) {
  std::vector<uint64_t> state((algorithm.context_size / sizeof(uint64_t)) + 1);
  algorithm.init(state.data());
  bytes.for_each_piece([&](Bytes piece) {
    if (piece.empty()) return;
    algorithm.update(state.data(), piece.size(), reinterpret_cast<const uint8_t*>(piece.data()));
  });
  std::vector<uint8_t> digest(algorithm.digest_size);
  algorithm.digest(state.data(), digest.size(), digest.data());
  return hash_text(algorithm, digest);
}

bool says(const RecordRow& row, uint64_t size, std::string_view hash) {
  // Some tools leave Base64's padding in.
  return (row.size.empty() || parse_number(row.size) == size) &&
         std::string_view(row.hash).substr(0, row.hash.find_last_not_of('=') + 1) == hash;
}

const nettle_hash* strong_algorithm_of(const std::string& hash) {
  const nettle_hash* const algorithm = nettle_lookup_hash(hash.substr(0, hash.find('=')).c_str());
  return algorithm != nullptr && algorithm->digest_size >= SHA256_DIGEST_SIZE ? algorithm : nullptr;
}

// Takes one field from the front of the text, and leaves the comma or the line's end after it.
std::string take_csv_field(Bytes& text) {
  std::string field;
  while (text.starts_with('"')) {
    const size_t end = text.find('"', 1);
    if (end == Bytes::npos) throw FormatError("a quote in it is never closed");
    field += text.substr(1, end - 1);
    text.remove_prefix(end + 1);
    if (text.starts_with('"')) field += '"';
  }
  const Bytes rest(text.begin(), std::ranges::find_if(text, [](char c) {
                     return c == ',' || c == '\r' || c == '\n';
                   }));
  text.remove_prefix(rest.size());
  field += rest;
  return field;
}

std::string csv_field(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

bool RecordRow::has_strong_hash() const { return strong_algorithm_of(hash) != nullptr; }

bool RecordRow::describes(const FileBytes& bytes) const {
  const nettle_hash* const algorithm = strong_algorithm_of(hash);
  return algorithm != nullptr && says(*this, bytes.size(), record_hash(*algorithm, bytes));
}

bool RecordRow::describes(uint64_t file_size, std::string_view sha256_in_hex) const {
  std::vector<uint8_t> digest(BASE16_DECODE_LENGTH(sha256_in_hex.size()));
  base16_decode_ctx decoder = {};
  base16_decode_init(&decoder);
  size_t length = 0;
  base16_decode_update(&decoder, &length, digest.data(), sha256_in_hex.size(),
                       sha256_in_hex.data());
  return says(*this, file_size, hash_text(nettle_sha256, std::span(digest).first(length)));
}

RecordRows read_record(Bytes text) {
  RecordRows rows;
  while (!text.empty()) {
    RecordRow row{take_csv_field(text)};
    for (size_t column = 1; text.starts_with(','); ++column) {
      text.remove_prefix(1);
      std::string field = take_csv_field(text);
      if (column <= 2) (column == 1 ? row.hash : row.size) = std::move(field);
    }
    if (!text.empty()) text.remove_prefix(1);
    if (!row.path.empty()) rows.push_back(std::move(row));
    // pip adds a row for the cache of each Python file.
    if (rows.size() / 2 > limits.entries) throw FormatError("it has too many rows");
  }
  return rows;
}

std::string record_text(const RecordRows& rows) {
  std::string text;
  for (const RecordRow& row : rows) {
    text += format("{},{},{}\n", csv_field(row.path), csv_field(row.hash), csv_field(row.size));
  }
  return text;
}

RecordRow record_row(std::string path, const FileBytes& bytes) {
  return {std::move(path), record_hash(nettle_sha256, bytes), std::to_string(bytes.size())};
}

}  // namespace opkg
