#include <archive_entry.h>

#include <unordered_map>

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "container/deflate.h"
#include "container/formats.h"
#include "container/unpacker.h"
#include "container/wheel.h"
#include "container/zip_members.h"

namespace opkg {
namespace {

constexpr std::string_view kMemberMagic = "PK\x03\x04";
constexpr std::string_view kEndMagic = "PK\x05\x06";
// A member's header has a fixed part, which ends with the lengths of its name and its extras.
constexpr size_t kFixedHeader = 30;
constexpr size_t kLongestHeader = kFixedHeader + (size_t{2} << 16);

size_t length_at(Bytes bytes, size_t at) {
  return static_cast<uint8_t>(bytes[at]) | (size_t{static_cast<uint8_t>(bytes[at + 1])} << 8);
}

// libarchive inflates one member after the other, with zlib. This class takes the ordinary members
// off its hands, and inflates them on all cores with libdeflate. What is large, unusual or listed
// in a way that it does not follow stays with libarchive.
class OrdinaryMembers {
 public:
  explicit OrdinaryMembers(const File& file) : file_(file) {
    try {
      members_ = list_zip_members({std::shared_ptr<const File>(), &file});
    } catch (const FormatError&) {
      return;
    }
    by_name_.reserve(members_.size());
    for (const ZipMember& member : members_) {
      if (member.method != ZipMember::kDeflated ||
          std::max(member.size, member.packed_size) > kLargest) {
        continue;
      }
      by_name_.emplace(member.name, places_.size());
      places_.push_back({&member, total_size_});
      total_size_ += member.size;
    }
    limits.check_unpacked(file.name(), file.stamp().size, total_size_);
  }

  uint64_t total_size() const { return total_size_; }

  // Returns false for a member that is not an ordinary one. It may run beside inflate_into().
  bool take(archive_entry* header, const std::string& name, Unpacker& unpacker) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return false;
    Place& place = places_[found->second];
    place.is_taken = archive_entry_filetype(header) == AE_IFREG &&
                     std::cmp_equal(archive_entry_size(header), place.member->size) &&
                     contains(text_or_empty(archive_format_name(unpacker.reader())), "(deflation)");
    if (place.is_taken) unpacker.tree().add_file(name, unpacker.in_spool(header, place.offset));
    return place.is_taken;
  }

  void inflate_into(const File& spool) {
    std::vector<Worker> workers(worker_count(), {ReadBuffer(file_), WriteBuffer(spool)});
    parallel_for(places_.size(), [&](size_t worker, size_t index) {
      places_[index].damage =
          workers[worker].inflate(*places_[index].member, places_[index].offset);
    });
    for (Worker& worker : workers) worker.output.flush();
  }

  void require_sound() const {
    for (const Place& place : places_) {
      if (!place.is_taken || place.damage.empty()) continue;
      throw FormatError(
          format("not a whole zip archive: {}, in {}", place.damage, place.member->name));
    }
  }

 private:
  struct Place {
    const ZipMember* member;
    uint64_t offset;  // in the spool
    std::string_view damage;
    bool is_taken = false;
  };
  struct Worker {
    ReadBuffer input;
    WriteBuffer output;
    std::string room;

    // Returns what is wrong with the member, or empty text.
    std::string_view inflate(const ZipMember& member, uint64_t place) try {
      room.resize(std::max(room.size(), member.size));
      const uint64_t start = offset_behind_header(input, member.offset);
      if (!inflate_whole(input.read(start, member.packed_size), {room.data(), member.size})) {
        return "its data is damaged, or smaller or larger than its header says";
      }
      const Bytes bytes(room.data(), member.size);
      output.seek(place);
      output.write(bytes);
      return crc32_of(bytes) == member.crc ? "" : "bad crc";
    } catch (const FormatError&) {
      return "its header is damaged";
    }
  };
  static constexpr uint64_t kLargest = uint64_t{2} << 20;

  const File& file_;
  std::vector<ZipMember> members_;
  std::vector<Place> places_;
  std::unordered_map<std::string_view, size_t> by_name_;
  uint64_t total_size_ = 0;
};

// Reads a zip by the list of members at the file's end, as unzip and pip do. Only that list has the
// files' modes, and a zip without the list is incomplete.
class ZipReader {
 public:
  ZipReader(const File& file, uint64_t size)
      : file_(file),
        unpacker_(file, {0, size}, size, "zip", archive_read_support_format_zip_seekable) {}

  Scan read() && {
    if (!unpacker_.open()) {
      throw FormatError("it is cut short or damaged: the zip archive has no list of members");
    }
    OrdinaryMembers ordinary(file_);
    unpacker_.leave_room(ordinary.total_size());
    run_both([&] { add_members(ordinary); },
             [&] { ordinary.inflate_into(unpacker_.spool_file()); });
    ordinary.require_sound();
    return std::move(unpacker_).finish();
  }

 private:
  void add_members(OrdinaryMembers& ordinary) {
    bool is_wheel = false;
    while (archive_entry* const header = unpacker_.next_header()) {
      const std::string name = name_of_member(header);
      require_readable(header, name);
      // The programs that unpack a zip differ in which of the two they take.
      if (unpacker_.tree().holds(name)) throw FormatError(format("the path {} is repeated", name));
      if (!ordinary.take(header, name, unpacker_)) unpacker_.add(header, name);
      is_wheel = is_wheel || marks_a_wheel(name);
    }
    if (is_wheel) unpacker_.tree().keep_only_files();
  }

  // libarchive gives no name for a member whose UTF-8 name the C locale cannot show. It has just
  // read the member's header, and the target too if the member is a link. So the name is found by
  // searching backwards from libarchive's position in the file.
  std::string name_of_member(archive_entry* header) const {
    if (const char* const name = archive_entry_pathname(header)) return name;
    const auto end = static_cast<uint64_t>(archive_filter_bytes(unpacker_.reader(), 0));
    const bool is_link = archive_entry_filetype(header) == AE_IFLNK;
    for (const uint64_t reach : {size_t{1024}, kLongestHeader}) {
      const std::string before = file_.read_at(end - std::min(end, reach), std::min(end, reach));
      for (size_t at = before.size(); at > 0;) {
        at = before.rfind(kMemberMagic, at - 1);
        if (at == std::string::npos) break;
        const Bytes rest = Bytes(before).substr(at);
        if (rest.size() < kFixedHeader) continue;
        const size_t name_size = length_at(rest, kFixedHeader - 4);
        const size_t size = kFixedHeader + name_size + length_at(rest, kFixedHeader - 2);
        if (size == rest.size() || (is_link && size < rest.size())) {
          return with_slashes(rest.substr(kFixedHeader, name_size), header);
        }
      }
    }
    throw FormatError("not a whole zip archive: a member's name cannot be read");
  }

  // Mends a name as libarchive would have: some Windows tools write backslashes, and mark a folder
  // only by a final slash.
  static std::string with_slashes(Bytes stored, archive_entry* header) {
    std::string name(stored.substr(0, stored.find('\0')));
    if (!contains(name, "/")) std::ranges::replace(name, '\\', '/');
    if (name.ends_with('/')) archive_entry_set_filetype(header, AE_IFDIR);
    return name;
  }

  void require_readable(archive_entry* header, const std::string& name) const {
    if (archive_entry_is_encrypted(header) != 0) {
      throw FormatError(format("the entry {} is encrypted; unpack it first", name));
    }
    // libarchive names the method in a text such as "ZIP 2.0 (deflation)". The methods that are not
    // listed here would take as much memory as the member asks for.
    const std::string described = text_or_empty(archive_format_name(unpacker_.reader()));
    if (described.ends_with("(deflation)")) return;
    const std::vector<std::string_view> parts = split(described, "()");
    if (parts.size() < 2 || is_one_of(parts[1], {"uncompressed", "bzip", "zstd"})) {
      return;
    }
    throw FormatError(
        format("the entry {} is packed with {}, which opkg does not read in a zip; unpack it first",
               name, parts[1] == "??" ? "an unknown method" : parts[1]));
  }

  const File& file_;
  Unpacker unpacker_;
};

bool has_zip_magic(Bytes head) {
  return head.starts_with(kMemberMagic) || head.starts_with(kEndMagic);
}

Scan read_zip(const File& file) {
  if (file.read_at(0, kEndMagic.size()) == kEndMagic) return {};  // It has no members.
  return ZipReader(file, file.stamp().size).read();
}

const ContainerFormat kZip(
    {.name = "zip", .suffixes = {".zip", ".whl"}, .fits = has_zip_magic, .unpack = read_zip});

}  // namespace
}  // namespace opkg
