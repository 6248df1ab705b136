#pragma once

#include <vector>

#include "elfembed/payload_object.h"

namespace opkg {

// A relocatable ELF object with several payloads, or with pointers. objcopy can make neither, so
// LLVM's ELF emitter writes it. All its symbols are hidden.
struct ComposedObject {
  struct Section {
    SectionKind kind;
    Bytes content;
  };
  struct Symbol {
    enum class Kind : uint8_t { weak, strong, needed, number };
    Kind kind;
    std::string_view name;
    std::string_view section;
    uint64_t value = 0;
  };
  // Eight bytes of the first section, which the linker fills in.
  struct Pointer {
    uint64_t place;
    std::string_view symbol;
    uint64_t addend = 0;
  };

  uint16_t machine;
  std::vector<Section> sections;  // two at most
  std::vector<Symbol> symbols;
  std::vector<Pointer> pointers;
};

// An object is never longer than the first of these, its sections' content, and the others for each
// of its symbols and pointers.
inline constexpr uint64_t kComposedObjectRoom = 896;
inline constexpr uint64_t kSymbolRoom = 25;  // and its name
inline constexpr uint64_t kPointerRoom = 24;

void write_object(const ComposedObject& object, WriteBuffer& out);

}  // namespace opkg
