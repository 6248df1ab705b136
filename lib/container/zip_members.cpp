#include "container/zip_members.h"

#include "base/binary.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "container/deflate.h"

// The records are those of PKWARE's APPNOTE.TXT, section 4.3.
namespace opkg {
namespace {

constexpr Bytes kLocalRecord = "PK\x03\x04";
constexpr Bytes kListRecord = "PK\x01\x02";
constexpr Bytes kEndRecord = "PK\x05\x06";
constexpr Bytes kWideEndRecord = "PK\x06\x06";
constexpr Bytes kWideEndLocator = "PK\x06\x07";
constexpr size_t kLocalRecordSize = 30;
constexpr size_t kEndRecordSize = 22;
constexpr size_t kWideEndRecordSize = 56;
constexpr size_t kLocatorSize = 20;

// A field with all bits set says that its value is in a ZIP64 record.
constexpr uint64_t kFull16 = UINT16_MAX;
constexpr uint64_t kFull32 = UINT32_MAX;
constexpr uint16_t kWideExtra = 1;
constexpr uint16_t kWideVersion = 45;

constexpr uint16_t kSizesFollowData = 1U << 3;
constexpr uint16_t kNameIsUtf8 = 1U << 11;

uint16_t take_u16(BinaryReader& reader) {
  const Bytes two = reader.raw(2);
  return static_cast<uint16_t>(static_cast<uint8_t>(two[0]) | (static_cast<uint8_t>(two[1]) << 8));
}

void put_u16(BinaryWriter& writer, uint64_t value) {
  writer.raw(std::string{static_cast<char>(value), static_cast<char>(value >> 8)});
}

void put_u32(BinaryWriter& writer, uint64_t value) {
  writer.u32(static_cast<uint32_t>(std::min(value, kFull32)));
}

void require_record(BinaryReader& reader, Bytes magic) {
  if (reader.raw(magic.size()) != magic) throw FormatError("its list of members is damaged");
}

std::string read_member_list(const File& zip) {
  const uint64_t size = zip.stamp().size;
  const uint64_t reach = std::min(size, kFull16 + kEndRecordSize + kLocatorSize);
  const std::string tail = zip.read_at(size - reach, reach);
  const size_t at = tail.rfind(kEndRecord, tail.size() - kEndRecordSize);
  if (at == std::string::npos) throw FormatError("it has no list of members");
  BinaryReader end(Bytes(tail).substr(at));
  end.raw(12);
  uint64_t length = end.u32();
  uint64_t start = end.u32();
  if (at >= kLocatorSize && Bytes(tail).substr(at - kLocatorSize).starts_with(kWideEndLocator)) {
    const uint64_t place = BinaryReader(Bytes(tail).substr(at - kLocatorSize + 8)).u64();
    const std::string record = zip.read_at(std::min(place, size), kWideEndRecordSize);
    BinaryReader wide(record);
    require_record(wide, kWideEndRecord);
    wide.raw(36);
    length = wide.u64();
    start = wide.u64();
  }
  if (start > size || length > size - start) throw FormatError("its list of members is damaged");
  return zip.read_at(start, length);
}

void read_wide_values(Bytes extras, ZipMember& member) {
  while (extras.size() >= 4) {
    BinaryReader reader(extras);
    const uint16_t kind = take_u16(reader);
    const Bytes content = extras.substr(4, take_u16(reader));
    extras.remove_prefix(4 + content.size());
    if (kind != kWideExtra) continue;
    BinaryReader values(content);
    for (uint64_t* const value : {&member.size, &member.packed_size, &member.offset}) {
      if (*value == kFull32) *value = values.u64();
    }
  }
}

// Returns the size of the member's item in the list.
size_t read_listed_member(Bytes list, ZipMember& member) {
  constexpr size_t kFixedPart = 46;
  BinaryReader item(list);
  require_record(item, kListRecord);
  member.made_by = take_u16(item);
  member.needs_version = take_u16(item);
  member.flags = take_u16(item);
  member.method = take_u16(item);
  member.time = item.u32();
  member.crc = item.u32();
  member.packed_size = item.u32();
  member.size = item.u32();
  const size_t name_size = take_u16(item);
  const size_t extras_size = take_u16(item);
  const size_t comment_size = take_u16(item);
  item.raw(4);
  member.attributes = item.u32();
  member.offset = item.u32();
  member.name = item.raw(name_size);
  read_wide_values(item.raw(extras_size), member);
  item.raw(comment_size);
  return kFixedPart + name_size + extras_size + comment_size;
}

// Gives the member's item in the list if it is told where the member lies, and else its header.
std::string member_record(const ZipMember& member, std::optional<uint64_t> place) {
  const bool is_large = std::max(member.size, member.packed_size) >= kFull32;
  BinaryWriter values;
  if (is_large) {
    values.u64(member.size);
    values.u64(member.packed_size);
  }
  if (place && *place >= kFull32) values.u64(*place);
  const std::string wide = std::move(values).bytes();

  BinaryWriter record;
  record.raw(place ? kListRecord : kLocalRecord);
  if (place) put_u16(record, member.made_by);
  put_u16(record, std::max<uint64_t>(member.needs_version, is_large ? kWideVersion : 0));
  put_u16(record, member.flags & ~uint64_t{kSizesFollowData});
  put_u16(record, member.method);
  record.u32(member.time);
  record.u32(member.crc);
  put_u32(record, is_large ? kFull32 : member.packed_size);
  put_u32(record, is_large ? kFull32 : member.size);
  put_u16(record, member.name.size());
  put_u16(record, wide.empty() ? 0 : 4 + wide.size());
  if (place) {
    record.raw(std::string(6, '\0'));  // no comment, the first disk, and no inner attributes
    record.u32(member.attributes);
    put_u32(record, *place);
  }
  record.raw(member.name);
  if (!wide.empty()) {
    put_u16(record, kWideExtra);
    put_u16(record, wide.size());
    record.raw(wide);
  }
  return std::move(record).bytes();
}

std::string end_records(uint64_t count, uint64_t start, uint64_t length) {
  BinaryWriter record;
  if (count >= kFull16 || start >= kFull32 || length >= kFull32) {
    record.raw(kWideEndRecord);
    record.u64(kWideEndRecordSize - 12);
    put_u16(record, kWideVersion);
    put_u16(record, kWideVersion);
    for (const uint64_t value : {uint64_t{0}, count, count, length, start}) record.u64(value);
    record.raw(kWideEndLocator);
    record.u32(0);
    record.u64(start + length);
    record.u32(1);
  }
  record.raw(kEndRecord);
  record.u32(0);
  put_u16(record, std::min(count, kFull16));
  put_u16(record, std::min(count, kFull16));
  put_u32(record, length);
  put_u32(record, start);
  put_u16(record, 0);
  return std::move(record).bytes();
}

}  // namespace

void ZipMember::set_executable(bool is_executable) {
  constexpr uint16_t kMadeOnUnix = (3U << 8) | 20U;
  made_by = kMadeOnUnix;
  attributes = (uint32_t{S_IFREG} | (is_executable ? 0755U : 0644U)) << 16;
}

std::vector<ZipMember> list_zip_members(const std::shared_ptr<const File>& zip) {
  const std::string list = read_member_list(*zip);
  std::vector<ZipMember> members;
  for (Bytes rest = list; !rest.empty();) {
    stop_if_interrupted();
    rest.remove_prefix(read_listed_member(rest, members.emplace_back(ZipMember{.file = zip})));
  }
  return members;
}

uint64_t offset_behind_header(ReadBuffer& zip, uint64_t header_offset) {
  BinaryReader header(zip.read(header_offset, kLocalRecordSize));
  require_record(header, kLocalRecord);
  header.raw(22);
  const uint64_t name_size = take_u16(header);
  return header_offset + kLocalRecordSize + name_size + take_u16(header);
}

std::vector<ZipMember> read_zip_members(const std::shared_ptr<const File>& zip) {
  std::vector<ZipMember> members = list_zip_members(zip);
  ReadBuffer input(*zip);
  for (ZipMember& member : members) member.offset = offset_behind_header(input, member.offset);
  return members;
}

ZipMember ZipPacker::pack(std::string name, const FileBytes& bytes, bool is_executable) {
  constexpr uint32_t kYear2000 = ((20U << 9) | (1U << 5) | 1U) << 16;
  if (!scratch_) scratch_ = std::make_shared<const File>(File::scratch());
  ZipMember member{.name = std::move(name),
                   .file = scratch_,
                   .offset = end_,
                   .size = bytes.size(),
                   .time = kYear2000,
                   .needs_version = 20,
                   .flags = kNameIsUtf8,
                   .method = ZipMember::kDeflated};
  member.set_executable(is_executable);
  member.crc = deflate_file(bytes, [&](Bytes packed) {
    stop_if_interrupted();
    scratch_->write_at(end_, packed);
    end_ += packed.size();
  });
  member.packed_size = end_ - member.offset;
  return member;
}

void write_zip(const std::vector<ZipMember>& members, const File& output) {
  constexpr uint64_t kPiece = uint64_t{1} << 20;
  uint64_t total = 0;
  for (const ZipMember& member : members) total += member.packed_size;
  progress.begin("writing", total);

  WriteBuffer out(output);
  std::string list;
  for (const ZipMember& member : members) {
    list += member_record(member, out.position());
    out.write(member_record(member, std::nullopt));
    for (uint64_t done = 0; done < member.packed_size; done += kPiece) {
      stop_if_interrupted();
      const uint64_t size = std::min(kPiece, member.packed_size - done);
      const std::string piece = member.file->read_at(member.offset + done, size);
      if (piece.size() != size) throw_changed(member.file->name());
      out.write(piece);
      progress.advance(size);
    }
  }
  const uint64_t start = out.position();
  out.write(list);
  out.write(end_records(members.size(), start, list.size()));
  out.flush();
}

}  // namespace opkg
