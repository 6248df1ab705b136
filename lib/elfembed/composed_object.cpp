#include "elfembed/composed_object.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/ObjectYAML/ELFYAML.h>
#include <llvm/ObjectYAML/yaml2obj.h>

#include "base/error.h"
#include "elfembed/buffer_stream.h"

namespace opkg {
namespace {

namespace elf = llvm::ELF;
namespace model = llvm::ELFYAML;

std::unique_ptr<model::Chunk> content_section(std::string_view name, Bytes content, uint64_t flags,
                                              uint64_t alignment) {
  auto section = std::make_unique<model::RawContentSection>();
  section->Name = name;
  section->Type = elf::SHT_PROGBITS;
  section->Flags = model::ELF_SHF(flags);
  section->AddressAlign = alignment;
  section->Content = llvm::yaml::BinaryRef(llvm::arrayRefFromStringRef(content));
  return section;
}

uint64_t flags_of(const SectionKind& kind) {
  uint64_t flags = elf::SHF_ALLOC;
  if (kind.is_writable) flags |= elf::SHF_WRITE;
  if (kind.is_large) flags |= elf::SHF_X86_64_LARGE;
  return flags;
}

std::unique_ptr<model::Chunk> relocation_section(const ComposedObject& object,
                                                 std::string_view name) {
  uint32_t type = elf::R_AARCH64_ABS64;
  if (object.machine == elf::EM_X86_64) type = elf::R_X86_64_64;
  auto section = std::make_unique<model::RelocationSection>();
  section->Name = name;
  section->Type = elf::SHT_RELA;
  section->Flags = model::ELF_SHF(elf::SHF_INFO_LINK);
  section->AddressAlign = sizeof(uint64_t);
  section->RelocatableSec = object.sections.front().kind.name;
  std::vector<model::Relocation>& relocations = section->Relocations.emplace();
  relocations.reserve(object.pointers.size());
  for (const ComposedObject::Pointer& pointer : object.pointers) {
    relocations.push_back(
        {pointer.place, static_cast<int64_t>(pointer.addend), type, pointer.symbol});
  }
  return section;
}

model::Symbol symbol_of(const ComposedObject::Symbol& wanted) {
  using Kind = ComposedObject::Symbol::Kind;
  const bool is_weak = wanted.kind == Kind::weak || wanted.kind == Kind::number;
  model::Symbol symbol{};
  symbol.Name = wanted.name;
  symbol.Type = elf::STT_NOTYPE;
  symbol.Binding = is_weak ? elf::STB_WEAK : elf::STB_GLOBAL;
  symbol.Value = wanted.value;
  symbol.Other = elf::STV_HIDDEN;
  if (wanted.kind == Kind::number) symbol.Index = model::ELF_SHN(elf::SHN_ABS);
  if (!wanted.section.empty()) symbol.Section = wanted.section;
  return symbol;
}

}  // namespace

void write_object(const ComposedObject& object, WriteBuffer& out) {
  model::Object file{};
  file.Header.Class = elf::ELFCLASS64;
  file.Header.Data = elf::ELFDATA2LSB;
  file.Header.Type = elf::ET_REL;
  file.Header.Machine = model::ELF_EM(object.machine);
  for (const auto& [kind, content] : object.sections) {
    file.Chunks.push_back(content_section(kind.name, content, flags_of(kind), kPayloadAlignment));
  }
  const std::string relocations = format(".rela{}", object.sections.front().kind.name);
  if (!object.pointers.empty()) file.Chunks.push_back(relocation_section(object, relocations));
  file.Chunks.push_back(content_section(kStackNote, "", 0, 1));
  std::vector<model::Symbol>& symbols = file.Symbols.emplace();
  symbols.reserve(object.symbols.size());
  for (const ComposedObject::Symbol& symbol : object.symbols) symbols.push_back(symbol_of(symbol));

  BufferStream stream(out);
  std::string complaint;
  const bool is_written = llvm::yaml::yaml2elf(
      file, stream, [&](const llvm::Twine& message) { complaint = message.str(); }, UINT64_MAX);
  stream.rethrow_failure();
  if (!is_written) throw FormatError(complaint);
}

}  // namespace opkg
