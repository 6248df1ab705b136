#include "elfembed/archive_plan.h"

#include <charconv>
#include <unordered_map>

#include "base/binary.h"
#include "base/error.h"
#include "base/path.h"
#include "elfembed/objects.h"

namespace opkg {
namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";
constexpr uint64_t kLargestMember = 9'999'999'999;  // the header has ten digits for it

// A larger payload goes into far sections. Two archives of up to this size, together with the host
// code, are still within the reach of 32-bit displacements.
constexpr uint64_t kFarPayload = uint64_t{512} << 20;

// Larger groups would hardly speed up the linker, and each thread holds one group in memory. A
// 64-bit mask must also have a bit for each file of a group.
constexpr size_t kMostFilesInGroup = 64;
constexpr uint64_t kLargestGroup = uint64_t{2} << 20;

// The tables come after the last planned offset. A million rows take less room than this.
constexpr uint64_t kRoomForTables = uint64_t{1} << 30;

uint64_t even(uint64_t size) { return size + (size & 1); }

// Time, owner and mode are fixed, so that the bytes depend on the input alone.
std::string member_header(std::string_view name, uint64_t size) {
  std::string header = "                0           0     0     644               `\n";
  name.copy(header.data(), name.size());
  std::to_chars(&header[ArchivePlan::kSizePlace],
                &header[ArchivePlan::kSizePlace + ArchivePlan::kSizeDigits], size);
  return header;
}

void write_big_endian(WriteBuffer& out, uint64_t value, uint64_t size) {
  std::array<char, sizeof value> bytes = {};
  for (size_t place = size; place-- > 0; value >>= 8) bytes[place] = static_cast<char>(value);
  out.write({bytes.data(), size});
}

}  // namespace

ArchivePlan::ArchivePlan(const Manifest& manifest, Platform platform,
                         const std::optional<Grouping>& grouping)
    : manifest_(manifest),
      machine_(static_cast<uint16_t>(platform)),
      manifest_size_(encoded_size(manifest)),
      table_names_(grouping ? grouping->most_tables : 0),
      name_prefix_(manifest.kind == ArchiveKind::registry
                       ? format("reg_{}", manifest.vendor.substr(0, 100))
                       : "ker") {
  uint64_t payload_size = 0;
  for (const ManifestFile& file : manifest.files) payload_size += file.size;
  far_ = payload_size > kFarPayload;
  choose_aliases();
  fill_slots(grouping);
  name_and_size_slots();
  place_slots();
}

// An alias is the name that objcopy would give a file. If two paths have the same alias, neither
// gets it, since a link error is better than linking the wrong file.
void ArchivePlan::choose_aliases() {
  has_alias_.assign(manifest_.files.size(), true);
  // Holding only the aliases' hashes saves memory, and equal ones are rare.
  using Hashed = std::pair<size_t, size_t>;
  std::vector<Hashed> hashed;
  hashed.reserve(has_alias_.size());
  for (size_t file = 0; file < has_alias_.size(); ++file) {
    hashed.emplace_back(std::hash<std::string>()(alias_of(file)), file);
  }
  const auto is_before = [&](const Hashed& left, const Hashed& right) {
    return left.first != right.first ? left.first < right.first
                                     : alias_of(left.second) < alias_of(right.second);
  };
  std::ranges::sort(hashed, is_before);
  std::vector<bool> is_unique = has_alias_;
  for (size_t at = 1; at < hashed.size(); ++at) {
    if (is_before(hashed[at - 1], hashed[at])) continue;
    is_unique[hashed[at - 1].second] = is_unique[hashed[at].second] = false;
  }
  has_alias_ = std::move(is_unique);
}

std::string ArchivePlan::alias_of(size_t file) const {
  return has_alias_[file] ? objcopy_name(join_path(manifest_.vendor, manifest_.files[file].path))
                          : "";
}

uint64_t ArchivePlan::alias_size(size_t file) const {
  const size_t folder = manifest_.vendor.empty() ? 0 : manifest_.vendor.size() + 1;
  return has_alias_[file] ? folder + manifest_.files[file].path.size() : 0;
}

void ArchivePlan::fill_slots(const std::optional<Grouping>& grouping) {
  struct OpenGroup {
    size_t slot;
    uint64_t payload_size;
  };
  std::unordered_map<std::string_view, OpenGroup> open;
  if (!grouping) slots_.reserve(manifest_.files.size());
  for (size_t file = 0; file < manifest_.files.size(); ++file) {
    const OpenGroup alone{slots_.size(), 0};
    size_t slot = alone.slot;
    if (grouping) {
      const uint64_t size = manifest_.files[file].size;
      auto [found, is_new] = open.try_emplace(grouping->keys[file], alone);
      OpenGroup& group = found->second;
      if (!is_new && (slots_[group.slot].files.size() == kMostFilesInGroup ||
                      group.payload_size + size > kLargestGroup)) {
        group = alone;
      }
      group.payload_size += size;
      slot = group.slot;
    }
    if (slot == slots_.size()) slots_.emplace_back();
    slots_[slot].files.push_back(file);
    slot_of_.push_back(slot);
  }
}

// A member's name is short, has no folder, and is unique across both of opkg's archives, because
// builds unpack the two into one folder.
uint64_t ArchivePlan::add_name(std::string_view middle) {
  const uint64_t place = names_.size();
  names_.append(name_prefix_).append(".").append(middle).append(".o/\n");
  return place;
}

void ArchivePlan::name_and_size_slots() {
  for (Slot& slot : slots_) {
    const size_t first = slot.files.front();
    const ManifestFile& file = manifest_.files[first];
    if (slot.is_group()) {
      slot.name = add_name(format("{}.group", first));
      slot.second_name = add_name(format("{}.repeats", first));
      slot.size = group_size(slot.files) + group_size({});
      continue;
    }
    slot.name = add_name(std::to_string(first) + '.' +
                         objcopy_name(std::string(name_of(file.path).substr(0, 100))));
    slot.size = kHeaderSize + object_size_bound(kContentSymbolSize, alias_size(first), file.size);
    if (slot.size - kHeaderSize > kLargestMember) {
      throw Error(file.path, "an archive cannot hold a file of 10 GB or more");
    }
  }
  manifest_member_.name = add_name("manifest");
  manifest_member_.size =
      kHeaderSize + object_size_bound(manifest_symbol("").size(), 0, manifest_size_);
  for (size_t table = 0; table < table_names_.size(); ++table) {
    table_names_[table] = add_name(format("table{}", table));
  }
  if (names_.size() % 2 != 0) names_ += '\n';
}

void ArchivePlan::place_slots() {
  symbol_count_ = manifest_.files.size() + 1;
  symbol_names_size_ = (manifest_.files.size() * kContentSymbolSize) + manifest_symbol("").size() +
                       (table_names_.size() * table_symbol("", manifest_, {}).size());
  for (size_t file = 0; file < manifest_.files.size(); ++file) {
    if (has_alias_[file]) symbol_count_ += kAliasEndings.size();
    symbol_names_size_ += alias_symbols_size(alias_size(file));
  }

  uint64_t last_member = table_names_.empty() ? 0 : kRoomForTables;
  for (const Slot& slot : slots_) last_member += slot.size;
  const auto front_size = [&] {
    return kArchiveMagic.size() + (2 * kHeaderSize) + index_size() + names_.size();
  };
  if (front_size() + last_member > UINT32_MAX) index_word_size_ = sizeof(uint64_t);
  uint64_t offset = front_size();
  for (Slot& slot : slots_) {
    slot.offset = offset;
    offset += slot.size;
  }
  manifest_member_.offset = offset;
}

// The index holds a count, then the offset of each symbol's member, then each symbol's name with a
// NUL.
uint64_t ArchivePlan::index_size() const {
  const uint64_t count = symbol_count_ + table_names_.size();
  return even((index_word_size_ * (1 + count)) + symbol_names_size_ + count);
}

PayloadObject ArchivePlan::object_for(size_t file) const {
  const ManifestFile& listed = manifest_.files[file];
  return {machine_, content_symbol(listed), alias_of(file), listed.writable, far_};
}

Digest ArchivePlan::key_of(const Slot& slot) const {
  BinaryWriter key;
  key.reserve(256);
  key.u32(machine_ | (far_ ? 1U << 16 : 0));
  key.text(manifest_.vendor);
  for (const size_t file : slot.files) {
    const ManifestFile& listed = manifest_.files[file];
    key.raw(listed.digest.bytes());
    key.raw(listed.writable ? "w" : "r");
    key.text(has_alias_[file] ? std::string_view(listed.path) : "");
  }
  return std::move(key).digest();
}

PayloadObject ArchivePlan::manifest_object(std::string symbol) const {
  return {.machine = machine_, .symbol = std::move(symbol), .far = far_};
}

uint64_t ArchivePlan::group_size(const std::vector<size_t>& files) const {
  uint64_t size = kHeaderSize + kComposedObjectRoom;
  for (const size_t file : files) {
    size += GroupObject::room_for(alias_size(file), manifest_.files[file].size);
  }
  return size;
}

std::vector<ArchivePlan::Member> ArchivePlan::members_of(const Slot& slot, uint64_t repeats) const {
  if (repeats == 0) return {slot};
  Member first{.offset = slot.offset, .name = slot.name};
  Member second{.name = slot.second_name};
  for (size_t at = 0; at < slot.files.size(); ++at) {
    (((repeats >> at) & 1) != 0 ? second : first).files.push_back(slot.files[at]);
  }
  first.size = group_size(first.files);
  second.offset = first.offset + first.size;
  second.size = slot.size - first.size;
  return {first, second};
}

std::string ArchivePlan::header(const Member& member) {
  return member_header('/' + std::to_string(member.name), member.size - kHeaderSize);
}

void ArchivePlan::write_front(const File& file, const std::vector<uint64_t>& repeats,
                              const std::string& manifest_symbol, const Roots& tables) const {
  WriteBuffer offsets(file);
  offsets.write(kArchiveMagic);
  offsets.write(member_header(index_word_size_ == 8 ? "/SYM64/" : "/", index_size()));
  const uint64_t index_end = offsets.position() + index_size();
  const uint64_t count = symbol_count_ + tables.size();
  write_big_endian(offsets, count, index_word_size_);
  WriteBuffer names(file);
  names.seek(offsets.position() + (count * index_word_size_));
  const auto list = [&](uint64_t member, std::initializer_list<std::string_view> name) {
    write_big_endian(offsets, member, index_word_size_);
    for (const std::string_view part : name) names.write(part);
    names.write({"\0", 1});
  };

  // A linker goes through the index in order. The tables come first, because they refer to the
  // files and so make the linker take them. Of several equal files, it takes the one in the
  // earliest slot.
  for (const auto& [symbol, member] : tables) list(member, {symbol});
  const auto list_file = [&](uint64_t member, size_t index) {
    list(member, {content_symbol(manifest_.files[index])});
    const std::string alias = alias_of(index);
    if (alias.empty()) return;
    for (const std::string_view ending : kAliasEndings) {
      list(member, {kAliasPrefix, alias, ending});
    }
  };
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    for (const Member& member : members_of(slots_[slot], repeats[slot])) {
      for (const size_t index : member.files) list_file(member.offset, index);
    }
  }
  list(manifest_member_.offset, {manifest_symbol});
  offsets.flush();
  names.write(std::string(index_end - names.position(), '\0'));

  names.write(format("{:<48}{:<10}`\n", "//", names_.size()));
  names.write(names_);
  names.flush();
}

}  // namespace opkg
