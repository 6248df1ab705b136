#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "package/entry.h"

namespace opkg {

inline constexpr uint64_t kPayloadAlignment = 64;
// Without this section, linkers make the library's stack executable.
inline constexpr const char* kStackNote = ".note.GNU-stack";

// Describes a relocatable ELF object that holds the bytes of one file, its payload, under a symbol.
// LLVM's objcopy lays it out. Linking the object embeds the file in a library.
struct PayloadObject {
  uint16_t machine;
  std::string symbol;
  // The middle of objcopy's `_binary_..._start`, `_end` and `_size`; empty for none.
  std::string alias;
  bool writable = false;
  // True if the package is so large that its files must not lie between the library's code and its
  // data.
  bool far = false;
};

struct SectionKind {
  std::string_view name;
  bool is_writable = false;
  bool is_large = false;
};

SectionKind section_for(const PayloadObject& object);

// An object with names of these lengths is never longer than this.
uint64_t object_size_bound(uint64_t symbol_size, uint64_t alias_size, uint64_t payload_size);

// Writes PayloadObjects, on one thread.
//
// objcopy needs longer to lay out an object than the disk needs to take it, and holds the payload
// in memory twice. But two objects whose names have the same lengths differ only in those names,
// the payload and its size. So objcopy makes one blank for all of them, and each file is filled in.
class ObjectWriter {
 public:
  void write(const PayloadObject& object, const FileBytes& payload, WriteBuffer& out);

 private:
  // The machine, the section, and the lengths of the symbol and of the alias.
  using Shape = std::tuple<uint16_t, std::string_view, size_t, size_t>;

  std::map<Shape, std::string> blanks_;
  std::string image_;
};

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

// An object is never longer than kComposedObjectRoom, plus its sections' content, plus kSymbolRoom
// for each symbol and kPointerRoom for each pointer.
inline constexpr uint64_t kComposedObjectRoom = 896;
inline constexpr uint64_t kSymbolRoom = 25;  // and its name
inline constexpr uint64_t kPointerRoom = 24;

void write_object(const ComposedObject& object, WriteBuffer& out);

// Collects several files for one object. Each gets the section, the alignment and the symbols that
// an object of its own would give it.
class GroupObject {
 public:
  // The object is never longer than kComposedObjectRoom plus room_for() of each of its files.
  static uint64_t room_for(uint64_t alias_size, uint64_t size);

  void add(PayloadObject file, Bytes bytes);
  void write(WriteBuffer& out) const;
  // Empties the group, but keeps its memory for the next one.
  void clear();

 private:
  struct Section {
    SectionKind kind;
    std::string content;
  };
  struct Place {
    std::string_view section;
    uint64_t offset;
  };

  uint16_t machine_ = 0;
  std::map<std::string_view, Section> sections_;
  std::map<std::string, Place> places_;  // by content symbol
  std::deque<std::string> alias_names_;
  std::vector<ComposedObject::Symbol> symbols_;
};

}  // namespace opkg
