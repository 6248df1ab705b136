#include "elfembed/archive_writer.h"

#include <unordered_map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"

namespace opkg {
namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";
constexpr uint64_t kHeaderSize = 60;
constexpr uint64_t kLargestMember = 9'999'999'999;  // the header has ten digits for it

// Two archives of this size, and the host code, still fit 32-bit displacements.
constexpr uint64_t kFarPayload = uint64_t{512} << 20;

uint64_t even(uint64_t size) { return size + (size & 1); }

// Time, owner and mode are fixed, so that the bytes depend on the input alone.
std::string member_header(std::string_view name, uint64_t size) {
  return format("{:<16}0           0     0     644     {:<10}`\n", name, size);
}

void write_big_endian(WriteBuffer& out, uint64_t value, uint64_t size) {
  std::string bytes(size, '\0');
  for (size_t place = size; place-- > 0; value >>= 8) bytes[place] = static_cast<char>(value);
  out.write(bytes);
}

}  // namespace

ArchiveWriter::ArchiveWriter(const File& file, Manifest plan, Platform platform)
    : file_(file),
      manifest_(std::move(plan)),
      platform_(platform),
      manifest_symbol_(opkg::manifest_symbol("")),
      manifest_size_(encode_manifest(manifest_).size()),
      members_(manifest_.files.size() + 1),
      buffers_(worker_count(), WriteBuffer(file)) {
  uint64_t payload_size = 0;
  for (const ManifestFile& listed : manifest_.files) payload_size += listed.size;
  far_ = payload_size > kFarPayload;
  choose_aliases();
  lay_out();
}

// Flat, short and unique across both archives, because builds unpack them into one folder.
std::string ArchiveWriter::member_name(size_t index) const {
  const std::string prefix = manifest_.kind == ArchiveKind::registry
                                 ? format("reg_{}", manifest_.vendor.substr(0, 100))
                                 : "ker";
  if (is_manifest(index)) return prefix + ".manifest.o";
  return format("{}.{}.{}.o", prefix, index,
                objcopy_name(name_of(manifest_.files[index].path).substr(0, 100)));
}

PayloadObject ArchiveWriter::object_for(size_t index) const {
  PayloadObject object{.machine = static_cast<uint16_t>(platform_), .far = far_};
  if (is_manifest(index)) {
    object.symbol = manifest_symbol_;
  } else {
    object.symbol = content_symbol(manifest_.files[index]);
    object.alias = members_[index].alias;
    object.writable = manifest_.files[index].writable;
  }
  return object;
}

// Each name ends in a NUL, as the index wants it.
std::string ArchiveWriter::symbols_of(size_t index) const {
  const std::string& alias = members_[index].alias;
  std::string names = object_for(index).symbol + '\0';
  if (alias.empty()) return names;
  for (const char* ending : {"_start", "_end", "_size"}) {
    names.append("_binary_").append(alias).append(ending) += '\0';
  }
  return names;
}

// An alias that two paths share is left out: a link error beats the wrong file.
void ArchiveWriter::choose_aliases() {
  std::unordered_map<std::string_view, size_t> first_user(manifest_.files.size());
  std::vector<size_t> ambiguous;
  for (size_t index = 0; !is_manifest(index); ++index) {
    members_[index].alias = objcopy_name(join_path(manifest_.vendor, manifest_.files[index].path));
    const auto [first, is_new] = first_user.try_emplace(members_[index].alias, index);
    if (!is_new) ambiguous.insert(ambiguous.end(), {first->second, index});
  }
  for (const size_t index : ambiguous) members_[index].alias.clear();
}

void ArchiveWriter::lay_out() {
  uint64_t members_size = 0;
  for (size_t index = 0; index < members_.size(); ++index) {
    Member& member = members_[index];
    member.name_offset = member_names_size_;
    member_names_size_ += member_name(index).size() + 2;
    member.offset = members_size;
    member.size = object_size_bound(
        object_for(index), is_manifest(index) ? manifest_size_ : manifest_.files[index].size);
    if (member.size > kLargestMember) {
      throw Error(manifest_.files.at(index).path, "an archive cannot hold a file of 10 GB or more");
    }
    members_size += kHeaderSize + member.size;
    symbol_count_ += member.symbol_count();
    symbol_names_size_ += symbols_of(index).size();
  }

  const auto front_size = [&] {
    return kArchiveMagic.size() + (2 * kHeaderSize) + index_size() + even(member_names_size_);
  };
  if (front_size() + members_.back().offset > UINT32_MAX) index_word_size_ = 8;
  first_member_ = front_size();
  file_.reserve(first_member_ + members_size);
}

uint64_t ArchiveWriter::index_size() const {
  return even((index_word_size_ * (1 + symbol_count_)) + symbol_names_size_);
}

void ArchiveWriter::write_member(size_t index, Bytes bytes, WriteBuffer& out) const {
  const Member& member = members_[index];
  out.seek(first_member_ + member.offset);
  out.write(member_header(format("/{}", member.name_offset), member.size));
  const uint64_t end = out.position() + member.size;
  parsing(file_.name(), [&] { write_object(object_for(index), bytes, out); });
  if (out.position() > end) {
    throw Error(file_.name(), format("LLVM made {} larger than planned", member_name(index)),
                "this is a bug in opkg; please report it");
  }
  out.write(std::string(end - out.position(), '\0'));
}

void ArchiveWriter::add(size_t worker, size_t index, Bytes bytes, const Digest& digest) {
  manifest_.files[index].digest = digest;
  write_member(index, bytes, buffers_[worker]);
}

void ArchiveWriter::write_index_and_names() const {
  WriteBuffer offsets(file_);
  offsets.write(kArchiveMagic);
  offsets.write(member_header(index_word_size_ == 8 ? "/SYM64/" : "/", index_size()));
  write_big_endian(offsets, symbol_count_, index_word_size_);

  WriteBuffer names(file_);
  names.seek(offsets.position() + (symbol_count_ * index_word_size_));
  for (size_t index = 0; index < members_.size(); ++index) {
    names.write(symbols_of(index));
    for (uint64_t symbol = 0; symbol < members_[index].symbol_count(); ++symbol) {
      write_big_endian(offsets, first_member_ + members_[index].offset, index_word_size_);
    }
  }
  offsets.flush();
  if (names.position() % 2 != 0) names.write({"\0", 1});

  names.write(format("{:<48}{:<10}`\n", "//", even(member_names_size_)));
  for (size_t index = 0; index < members_.size(); ++index) names.write(member_name(index) + "/\n");
  if (names.position() % 2 != 0) names.write("\n");
  names.flush();
}

void ArchiveWriter::finish() {
  const std::string encoded = encode_manifest(manifest_);
  manifest_symbol_ = opkg::manifest_symbol(encoded);
  write_member(manifest_.files.size(), encoded, buffers_.front());
  for (WriteBuffer& buffer : buffers_) buffer.flush();
  buffers_.clear();
  write_index_and_names();
}

}  // namespace opkg
