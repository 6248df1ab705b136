#include "elfembed/manifest.h"

#include <climits>

#include "base/binary.h"
#include "base/path.h"

namespace opkg {
namespace {

constexpr std::string_view kMagic = "OPKGMNFT";
constexpr uint32_t kWritable = 1;
constexpr uint32_t kExecutable = 2;

void require_sound_paths(const Manifest& manifest) {
  // The vendor's name must fit a folder's name. The bound also saves memory, since every file's
  // origin repeats it.
  if (manifest.vendor.size() > NAME_MAX) {
    throw FormatError("its manifest's vendor name is too long");
  }
  if (manifest.kind == ArchiveKind::registry && !is_word(manifest.vendor)) {
    throw FormatError(format("its manifest has the invalid vendor name \"{}\"", manifest.vendor));
  }
  std::string_view previous;
  for (const ManifestFile& file : manifest.files) {
    if (!is_confined_path(file.path)) {
      throw FormatError(format("its manifest's path {} leads outside the package", file.path));
    }
    if (file.path <= previous) {
      throw FormatError(format("its manifest's path {} is repeated or out of order", file.path));
    }
    previous = file.path;
  }
}

}  // namespace

uint64_t encoded_size(const Manifest& manifest) {
  constexpr uint64_t kNumbers = (2 * sizeof(uint32_t)) + sizeof(uint64_t);
  uint64_t size =
      kMagic.size() + sizeof kFormatVersion + kNumbers + manifest.vendor.size() + sizeof(Digest);
  for (const ManifestFile& file : manifest.files) {
    size += kNumbers + file.path.size() + sizeof(Digest);
  }
  return size;
}

std::string encode_manifest(const Manifest& manifest) {
  BinaryWriter out;
  out.reserve(encoded_size(manifest));
  out.raw(kMagic);
  out.u32(kFormatVersion);
  out.u32(static_cast<uint32_t>(manifest.kind));
  out.text(manifest.vendor);
  out.u64(manifest.files.size());
  for (const ManifestFile& file : manifest.files) {
    out.text(file.path);
    out.u64(file.size);
    out.u32((file.writable ? kWritable : 0) | (file.executable ? kExecutable : 0));
    out.raw(file.digest.bytes());
  }
  return std::move(out).sealed();
}

void require_known_format(uint64_t version) {
  if (version == kFormatVersion) return;
  throw FormatError(format("it has package format {}, and this opkg reads format {}: {}", version,
                           kFormatVersion, version == 0 ? "it is damaged" : "use a newer opkg"));
}

Manifest decode_manifest(Bytes bytes) {
  if (!bytes.starts_with(kMagic)) throw FormatError("its manifest is damaged");
  BinaryReader in(bytes);
  in.raw(kMagic.size());
  require_known_format(in.u32());

  Manifest manifest;
  const uint32_t kind = in.u32();
  manifest.kind = kind == 1 ? ArchiveKind::registry : ArchiveKind::kernels;
  manifest.vendor = in.text();
  for (uint64_t remaining = in.u64(); remaining > 0; --remaining) {
    ManifestFile& file = manifest.files.emplace_back();
    file.path = in.text();
    file.size = in.u64();
    const uint32_t flags = in.u32();
    file.writable = (flags & kWritable) != 0;
    file.executable = (flags & kExecutable) != 0;
    file.digest = in.digest();
  }
  if (!in.is_at_seal() || kind != static_cast<uint32_t>(manifest.kind)) {
    throw FormatError("its manifest is damaged");
  }
  require_sound_paths(manifest);
  return manifest;
}

std::string content_symbol(const ManifestFile& file) {
  std::string symbol;
  symbol.reserve(kContentSymbolSize);
  symbol = file.writable ? "opkg_rw_" : "opkg_ro_";
  append_hex(symbol, file.digest.bytes());
  return symbol;
}

std::string manifest_symbol(Bytes encoded) {
  return std::string(kManifestSymbolPrefix) + hex(digest_of(encoded).bytes());
}

std::string table_symbol(std::string_view owner, const Manifest& manifest,
                         std::span<const size_t> files) {
  BinaryWriter paths;
  paths.text(owner);
  for (const size_t file : files) paths.text(manifest.files[file].path);
  return "opkg_table_" + hex(std::move(paths).digest().bytes());
}

std::string table_edition(const Manifest& manifest, std::span<const size_t> files) {
  BinaryWriter contents;
  for (const size_t file : files) {
    contents.raw(manifest.files[file].digest.bytes());
    contents.u32(manifest.files[file].executable ? kExecutable : 0);
  }
  return hex(std::move(contents).digest().bytes());
}

uint64_t alias_symbols_size(uint64_t alias_size) {
  if (alias_size == 0) return 0;
  uint64_t size = 0;
  for (const std::string_view ending : kAliasEndings) {
    size += kAliasPrefix.size() + alias_size + ending.size();
  }
  return size;
}

std::string objcopy_name(std::string path) {
  // This uses a lookup table, because the CPU predicts branches on such text badly.
  static constexpr auto kTurned = [] {
    std::array<char, UINT8_MAX + 1> turned = {};
    for (size_t byte = 0; byte < turned.size(); ++byte) {
      turned[byte] = is_alnum(static_cast<char>(byte)) ? static_cast<char>(byte) : '_';
    }
    return turned;
  }();
  for (char& c : std::span(path)) c = kTurned[static_cast<unsigned char>(c)];
  return path;
}

}  // namespace opkg
