#pragma once

#include "package/entry.h"

// RECORD is the list of a Python package's files, with their hashes. A wheel holds one, and pip
// keeps one for each installed package, by which it later removes the files.
namespace opkg {

struct RecordRow {
  std::string path;
  std::string hash;  // such as "sha256=47DEQ...", or empty
  std::string size;  // may be empty

  bool operator==(const RecordRow&) const = default;
  // True if the row has a hash that opkg can compute, and that is as strong as a wheel's must be.
  bool has_strong_hash() const;
  // True if it has such a hash, and that and any size are those of the bytes.
  bool describes(const FileBytes& bytes) const;
  // The same for a file whose SHA-256 is known. It is false if the row has another kind of hash.
  bool describes(uint64_t file_size, std::string_view sha256_in_hex) const;
};

using RecordRows = std::vector<RecordRow>;

// Raises a FormatError for text that is no CSV, or that has far more rows than Limits::entries.
RecordRows read_record(Bytes text);
std::string record_text(const RecordRows& rows);

RecordRow record_row(std::string path, const FileBytes& bytes);

}  // namespace opkg
