#pragma once

#include <cstdint>
#include <optional>

#include "base/text.h"

// Questions about an ELF file in memory. A damaged one raises a FormatError.
namespace opkg {

struct ElfHeader {
  bool is_little_endian_64;
  uint16_t type;
  uint16_t machine;
  uint32_t flags;
};

bool has_elf_magic(Bytes bytes);

// Nothing if the bytes are no ELF file, or end inside the header.
std::optional<ElfHeader> elf_header(Bytes bytes);

// Why the file is not whole, or empty.
std::string elf_damage(Bytes bytes);

std::optional<Bytes> elf_section(Bytes bytes, std::string_view name);

// The functions that the file defines and exports, sorted.
Strings elf_functions(Bytes bytes);

struct ElfSymbol {
  std::string_view name;
  Bytes rest_of_section;  // from the symbol's address on
};

// The global and weak symbols that a relocatable object defines in sections with content.
std::vector<ElfSymbol> elf_object_symbols(Bytes bytes);

}  // namespace opkg
