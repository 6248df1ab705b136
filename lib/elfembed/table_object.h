#pragma once

#include <span>

#include "base/file.h"
#include "elfembed/manifest.h"

// The root and the rows that a compiler would make of a generated table, as an object. With it in
// the archive, an edited file changes no C++.
namespace opkg {

struct TableRoot {
  uint16_t machine;
  std::string symbol;
  // The root of a whole package points at its manifest. An op's has an empty symbol here.
  std::string manifest_symbol;
  uint64_t manifest_size;
};

// The object is never longer than this.
uint64_t table_object_bound(const Manifest& manifest, std::span<const size_t> files);

void write_table_object(const TableRoot& root, const Manifest& manifest,
                        std::span<const size_t> files, WriteBuffer& out);

}  // namespace opkg
