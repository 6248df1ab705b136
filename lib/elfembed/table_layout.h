#pragma once

#include <cstdint>
#include <string_view>

namespace opkg {

// The layout of Root and Row in templates/table_types.h.in.
inline constexpr std::string_view kRootMagic{"OPKG-TABLE-ROOT\0", 16};
inline constexpr uint64_t kRootFormat = 16;
inline constexpr uint64_t kRootRows = 24;
inline constexpr uint64_t kRootCount = 32;
inline constexpr uint64_t kRootManifest = 40;
inline constexpr uint64_t kRootManifestSize = 48;
inline constexpr uint64_t kRootLength = 56;
inline constexpr uint64_t kRowName = 0;
inline constexpr uint64_t kRowFolder = 8;
inline constexpr uint64_t kRowBegin = 16;
inline constexpr uint64_t kRowSize = 24;
inline constexpr uint64_t kRowLength = 32;

}  // namespace opkg
