#include "elfembed/payload_object.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Support/MemoryBuffer.h>

#include "elfembed/buffer_stream.h"
#include "elfembed/llvm_errors.h"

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

}  // namespace

SectionKind section_for(const PayloadObject& object) {
  // aarch64 has no large sections, and GNU ld fails there on a huge .rodata but not on .data.
  const bool large = object.far && object.machine == llvm::ELF::EM_X86_64;
  const bool writable = object.writable || (object.far && !large);
  const char* const near_name = writable ? ".data" : ".rodata";
  const char* const far_name = writable ? ".ldata" : ".lrodata";
  return {large ? far_name : near_name, writable, large};
}

uint64_t object_size_bound(const PayloadObject& object, uint64_t payload_size) {
  constexpr uint64_t kHeaders = sizeof(llvm::ELF::Elf64_Ehdr) + (5 * sizeof(llvm::ELF::Elf64_Shdr));
  constexpr uint64_t kSymbols = 5 * sizeof(llvm::ELF::Elf64_Sym);
  constexpr uint64_t kFixedNames = 96;
  constexpr uint64_t kPadding = kPayloadAlignment + 16;
  const uint64_t names = kFixedNames + object.symbol.size() + (3 * object.alias.size());
  return llvm::alignTo(kHeaders + kSymbols + names + kPadding + payload_size, 8);
}

void write_object(const PayloadObject& object, Bytes payload, WriteBuffer& out) {
  objcopy::CommonConfig config;
  config.InputFormat = objcopy::FileFormat::Binary;
  config.OutputFormat = objcopy::FileFormat::ELF;
  config.OutputArch = objcopy::MachineInfo(object.machine, /*Is64=*/true, /*IsLittle=*/true);
  config.SetSectionAlignment[kInputSection] = kPayloadAlignment;
  config.SectionsToRename[kInputSection] = placement(object);
  config.AddSection.emplace_back(kStackNote, llvm::MemoryBuffer::getMemBuffer(""));
  config.SetSectionType[kStackNote] = llvm::ELF::SHT_PROGBITS;

  // Weak, so that a second definition of the same content is no error.
  config.Weaken = true;
  config.SymbolsToAdd.push_back(
      {.SymbolName = object.symbol,
       .SectionName = kInputSection,
       .Flags = {objcopy::SymbolFlag::Weak, objcopy::SymbolFlag::Hidden}});
  if (object.alias.empty()) remove_aliases(config);
  objcopy::ELFConfig elf_config;
  elf_config.NewSymbolVisibility = llvm::ELF::STV_HIDDEN;

  const auto input = llvm::MemoryBuffer::getMemBuffer(payload, object.alias, false);
  BufferStream stream(out);
  throw_if(objcopy::elf::executeObjcopyOnRawBinary(config, elf_config, *input, stream));
  stream.rethrow_failure();
}

}  // namespace opkg
