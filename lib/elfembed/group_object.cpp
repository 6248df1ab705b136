#include "elfembed/group_object.h"

#include <llvm/Support/MathExtras.h>

#include "elfembed/manifest.h"

namespace opkg {

uint64_t GroupObject::room_for(std::string_view alias, uint64_t size) {
  const uint64_t symbols = ((1 + kAliasEndings.size()) * kSymbolRoom) + kContentSymbolSize;
  return llvm::alignTo(size, kPayloadAlignment) +
         llvm::alignTo(symbols + alias_symbols_size(alias), sizeof(uint64_t));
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
