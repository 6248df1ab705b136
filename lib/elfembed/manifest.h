#pragma once

#include <string>
#include <vector>

#include "base/hash.h"

// The embedded format's own record, and the names of its symbols. docs/formats.md specifies them.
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

// Its length does not depend on the digests.
std::string encode_manifest(const Manifest& manifest);

// Ignores bytes after the end. Raises a FormatError for a damaged or newer one.
Manifest decode_manifest(Bytes bytes);

// Raises a FormatError that asks for a newer opkg, unless this one reads the format.
void require_known_format(uint64_t version);

// Equal files get one name, so they link once; different files never share one.
std::string content_symbol(const ManifestFile& file);

inline constexpr std::string_view kManifestSymbolPrefix = "opkg_manifest_";
std::string manifest_symbol(Bytes encoded);

// How objcopy turns a path into the middle of `_binary_..._start`.
std::string objcopy_name(std::string_view path);

}  // namespace opkg
