#include "elfembed/slot_reader.h"

#include "base/error.h"

namespace opkg {
namespace {

constexpr size_t kLargestKeptBuffer = size_t{4} << 20;

std::vector<ElfSymbol> symbols_in(Bytes slot) {
  std::vector<ElfSymbol> symbols;
  while (slot.size() > ArchivePlan::kHeaderSize) {
    const uint64_t size =
        parse_number(trim(slot.substr(ArchivePlan::kSizePlace, ArchivePlan::kSizeDigits)))
            .value_or(0);
    const Bytes member = slot.substr(ArchivePlan::kHeaderSize, size);
    append(symbols, elf_object_symbols(member));
    slot.remove_prefix(ArchivePlan::kHeaderSize + member.size());
  }
  return symbols;
}

}  // namespace

void SlotReader::read(const File& archive, uint64_t offset, uint64_t size) {
  archive_ = archive.name();
  symbols_.clear();
  // The buffer never shrinks here, because growing it again would cost as much as the read.
  if (buffer_.size() < size) buffer_.resize(size);
  size_ = archive.read_at(offset, buffer_.data(), size);
  if (size_ < size) {
    throw Error(archive_, "it was cut short while opkg was reading it", "run again");
  }
}

Bytes SlotReader::with_headers(const std::vector<ArchivePlan::Member>& members) {
  for (const ArchivePlan::Member& member : members) {
    ArchivePlan::header(member).copy(&buffer_.at(member.offset - members.front().offset),
                                     ArchivePlan::kHeaderSize);
  }
  return {buffer_.data(), size_};
}

std::optional<Bytes> SlotReader::find(const ManifestFile& file) {
  if (symbols_.empty()) {
    symbols_ = parsing(archive_, [&] { return symbols_in({buffer_.data(), size_}); });
  }
  const auto found = std::ranges::find(symbols_, content_symbol(file), &ElfSymbol::name);
  if (found == symbols_.end() || found->rest_of_section.size() < file.size) return std::nullopt;
  return found->rest_of_section.substr(0, file.size);
}

Bytes SlotReader::get(const ManifestFile& file) {
  if (const auto bytes = find(file)) return *bytes;
  throw Error(archive_, format("its copy of {} is damaged", file.path), "delete it, and run again");
}

void SlotReader::release() {
  if (buffer_.size() > kLargestKeptBuffer) *this = {};
}

}  // namespace opkg
