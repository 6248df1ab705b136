#include "elfembed/objects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Object/ELFTypes.h>
#include <llvm/ObjectYAML/ELFYAML.h>
#include <llvm/ObjectYAML/yaml2obj.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include "base/error.h"
#include "elfembed/llvm_support.h"
#include "elfembed/manifest.h"

namespace opkg {
namespace {

namespace objcopy = llvm::objcopy;

constexpr llvm::StringLiteral kInputSection = ".data";

objcopy::SectionRename placement(const PayloadObject& object) {
  const SectionKind section = section_for(object);
  int flags = objcopy::SecAlloc | objcopy::SecLoad | objcopy::SecData | objcopy::SecContents;
  if (!section.is_writable) flags |= objcopy::SecReadonly;
  if (section.is_large) flags |= objcopy::SecLarge;
  return {kInputSection, section.name, static_cast<objcopy::SectionFlag>(flags)};
}

void remove_aliases(objcopy::CommonConfig& config) {
  for (const char* name : {"_binary__start", "_binary__end", "_binary__size"}) {
    throw_if(config.SymbolsToRemove.addMatcher(objcopy::NameOrPattern::create(
        name, objcopy::MatchStyle::Literal, [](llvm::Error error) { return error; })));
  }
}

// What a blank has in place of the payload. Its size keeps whatever follows it aligned.
constexpr Bytes kBlankPayload = "12345678";
// Its symbol is this letter repeated, which no other name in an object starts or ends with.
constexpr char kBlankLetter = 'X';

std::string blank_for(PayloadObject object) {
  std::ranges::fill(object.symbol, kBlankLetter);
  std::ranges::fill(object.alias, kBlankLetter);
  objcopy::CommonConfig config;
  config.InputFormat = objcopy::FileFormat::Binary;
  config.OutputFormat = objcopy::FileFormat::ELF;
  config.OutputArch = objcopy::MachineInfo(object.machine, /*Is64=*/true, /*IsLittle=*/true);
  config.SetSectionAlignment[kInputSection] = kPayloadAlignment;
  config.SectionsToRename[kInputSection] = placement(object);
  config.AddSection.emplace_back(kStackNote, llvm::MemoryBuffer::getMemBuffer(""));
  config.SetSectionType[kStackNote] = llvm::ELF::SHT_PROGBITS;

  // The symbols are weak, so that a second definition of the same content is not an error.
  config.Weaken = true;
  config.SymbolsToAdd.push_back(
      {.SymbolName = object.symbol,
       .SectionName = kInputSection,
       .Flags = {objcopy::SymbolFlag::Weak, objcopy::SymbolFlag::Hidden}});
  if (object.alias.empty()) remove_aliases(config);
  objcopy::ELFConfig elf_config;
  elf_config.NewSymbolVisibility = llvm::ELF::STV_HIDDEN;

  const auto input = llvm::MemoryBuffer::getMemBuffer(kBlankPayload, object.alias, false);
  std::string blank;
  llvm::raw_string_ostream stream(blank);
  throw_if(objcopy::elf::executeObjcopyOnRawBinary(config, elf_config, *input, stream));
  return blank;
}

using Elf = llvm::object::ELF64LE;

template <typename Item>
std::span<Item> items_at(std::string& image, uint64_t offset, uint64_t count) {
  return {reinterpret_cast<Item*>(&image.at(offset)), count};
}

void fill_in_symbols(const PayloadObject& object, uint64_t size, std::span<Elf::Sym> symbols,
                     char* names) {
  for (Elf::Sym& symbol : symbols) {
    // Each symbol marks the start, the end or the size.
    if (symbol.st_value == kBlankPayload.size()) symbol.st_value = size;
    char* const name = names + symbol.st_name;
    if (*name == kBlankLetter) std::ranges::copy(object.symbol, name);
    if (*name == kAliasPrefix.front()) std::ranges::copy(object.alias, name + kAliasPrefix.size());
  }
}

// Gives a blank the object's names, and the headers for a payload of `size` bytes. Returns where
// the payload starts.
uint64_t fill_in(std::string& image, const PayloadObject& object, uint64_t size) {
  Elf::Ehdr& header = items_at<Elf::Ehdr>(image, 0, 1).front();
  const auto sections = items_at<Elf::Shdr>(image, header.e_shoff, header.e_shnum);
  Elf::Shdr& data = *std::ranges::find_if(sections, [](const Elf::Shdr& section) {
    return (section.sh_flags & llvm::ELF::SHF_ALLOC) != 0;
  });
  const Elf::Shdr& table = *std::ranges::find_if(
      sections, [](const Elf::Shdr& section) { return section.sh_type == llvm::ELF::SHT_SYMTAB; });
  fill_in_symbols(object, size,
                  items_at<Elf::Sym>(image, table.sh_offset, table.sh_size / sizeof(Elf::Sym)),
                  &image.at(sections[table.sh_link].sh_offset));
  const auto moved = [&](uint64_t offset) {
    return offset + llvm::alignTo(size, kBlankPayload.size()) - kBlankPayload.size();
  };
  for (Elf::Shdr& section : sections) {
    if (section.sh_offset > data.sh_offset) section.sh_offset = moved(section.sh_offset);
  }
  header.e_shoff = moved(header.e_shoff);
  data.sh_size = size;
  return data.sh_offset;
}

}  // namespace

SectionKind section_for(const PayloadObject& object) {
  // aarch64 has no large sections, and GNU ld fails there on a huge .rodata but not on .data.
  const bool large = object.far && object.machine == llvm::ELF::EM_X86_64;
  const bool writable = object.writable || (object.far && !large);
  const char* const near_name = writable ? ".data" : ".rodata";
  const char* const far_name = writable ? ".ldata" : ".lrodata";
  return {large ? far_name : near_name, writable, large};
}

uint64_t object_size_bound(uint64_t symbol_size, uint64_t alias_size, uint64_t payload_size) {
  constexpr uint64_t kHeaders = sizeof(llvm::ELF::Elf64_Ehdr) + (5 * sizeof(llvm::ELF::Elf64_Shdr));
  constexpr uint64_t kSymbols = 5 * sizeof(llvm::ELF::Elf64_Sym);
  constexpr uint64_t kFixedNames = 96;
  constexpr uint64_t kPadding = kPayloadAlignment + 16;
  const uint64_t names = kFixedNames + symbol_size + (3 * alias_size);
  return llvm::alignTo(kHeaders + kSymbols + names + kPadding + payload_size, 8);
}

void ObjectWriter::write(const PayloadObject& object, const FileBytes& payload, WriteBuffer& out) {
  std::string& blank = blanks_[{object.machine, section_for(object).name, object.symbol.size(),
                                object.alias.size()}];
  if (blank.empty()) blank = blank_for(object);
  image_ = blank;
  const uint64_t start = fill_in(image_, object, payload.size());
  out.write(Bytes(image_).substr(0, start));
  payload.for_each_piece([&](Bytes piece) { out.write(piece); });
  out.write(std::string(-payload.size() % kBlankPayload.size(), '\0'));
  out.write(Bytes(image_).substr(start + kBlankPayload.size()));
}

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

uint64_t GroupObject::room_for(uint64_t alias_size, uint64_t size) {
  const uint64_t symbols = ((1 + kAliasEndings.size()) * kSymbolRoom) + kContentSymbolSize;
  return llvm::alignTo(size, kPayloadAlignment) +
         llvm::alignTo(symbols + alias_symbols_size(alias_size), sizeof(uint64_t));
}

void GroupObject::add(PayloadObject file, Bytes bytes) {
  using Kind = ComposedObject::Symbol::Kind;
  machine_ = file.machine;
  const SectionKind kind = section_for(file);
  const auto [named, is_new] = places_.try_emplace(std::move(file.symbol));
  Place& place = named->second;
  if (is_new) {
    std::string& content = sections_.try_emplace(kind.name, Section{kind}).first->second.content;
    content.resize(llvm::alignTo(content.size(), kPayloadAlignment));
    place = {kind.name, content.size()};
    content += bytes;
    symbols_.push_back({Kind::weak, named->first, place.section, place.offset});
  }
  if (file.alias.empty()) return;
  const auto alias = [&](std::string_view ending) -> std::string_view {
    return alias_names_.emplace_back(kAliasPrefix).append(file.alias).append(ending);
  };
  const auto& [start, end, size] = kAliasEndings;
  symbols_.push_back({Kind::weak, alias(start), place.section, place.offset});
  symbols_.push_back({Kind::weak, alias(end), place.section, place.offset + bytes.size()});
  symbols_.push_back({Kind::number, alias(size), "", bytes.size()});
}

void GroupObject::write(WriteBuffer& out) const {
  ComposedObject object{.machine = machine_, .symbols = symbols_};
  for (const auto& [name, section] : sections_) {
    if (std::ranges::count(symbols_, name, &ComposedObject::Symbol::section) == 0) continue;
    object.sections.push_back({section.kind, section.content});
  }
  write_object(object, out);
}

void GroupObject::clear() {
  for (auto& [name, section] : sections_) section.content.clear();
  symbols_.clear();
  places_.clear();
  alias_names_.clear();
}

}  // namespace opkg
