#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/hash.h"

// A manifest lists the files that an archive or library embeds, with their sizes and hashes, so
// that opkg can read the package back. This file also names the symbols. docs/formats.md specifies
// both.
namespace opkg {

inline constexpr uint32_t kFormatVersion = 1;

enum class ArchiveKind : uint8_t { registry = 1, kernels = 2 };

struct ManifestFile {
  std::string path;
  uint64_t size = 0;
  Digest digest;
  bool writable = false;
  bool executable = false;
};

struct Manifest {
  ArchiveKind kind = ArchiveKind::registry;
  std::string vendor;
  std::vector<ManifestFile> files;  // sorted by path
};

std::string encode_manifest(const Manifest& manifest);
// The length of that. It does not depend on the digests, so room for it can be planned early.
uint64_t encoded_size(const Manifest& manifest);

// Ignores bytes after the end. Raises a FormatError for a damaged or newer one.
Manifest decode_manifest(Bytes bytes);

// Raises a FormatError that asks for a newer opkg, unless this one reads the format.
void require_known_format(uint64_t version);

// The symbol is made from the file's hash, so equal files are linked once, and different files
// never share a symbol.
std::string content_symbol(const ManifestFile& file);
inline constexpr size_t kContentSymbolSize =
    std::string_view("opkg_rw_").size() + (2 * sizeof(Digest));

inline constexpr std::string_view kManifestSymbolPrefix = "opkg_manifest_";
std::string manifest_symbol(Bytes encoded);

// The symbol of a table that lies in the archive. It depends on `owner` and on the files' paths, so
// generated C++ fails to link with an archive that has a different list of files.
std::string table_symbol(std::string_view owner, const Manifest& manifest,
                         std::span<const size_t> files);
// Changes whenever the bytes or the mode of one of these files does.
std::string table_edition(const Manifest& manifest, std::span<const size_t> files);

// objcopy gives a file three symbols. Each consists of the prefix, objcopy_name() of the file's
// path, and one of the endings.
inline constexpr std::string_view kAliasPrefix = "_binary_";
inline constexpr std::array<std::string_view, 3> kAliasEndings = {"_start", "_end", "_size"};
std::string objcopy_name(std::string path);
// The total length of those three symbols, or 0 if the alias is empty.
uint64_t alias_symbols_size(uint64_t alias_size);

}  // namespace opkg
