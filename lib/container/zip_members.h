#pragma once

#include "package/entry.h"

// A zip's members in their packed form, so that they can go from one zip to another as they are.
// libarchive can neither read nor write that form.
namespace opkg {

struct ZipMember {
  static constexpr uint16_t kDeflated = 8;  // the usual `method`

  std::string name;
  // Where the packed bytes lie.
  std::shared_ptr<const File> file;
  uint64_t offset = 0;
  uint64_t packed_size = 0;

  uint64_t size = 0;
  uint32_t crc = 0;
  uint32_t time = 0;  // as MS-DOS kept it
  uint32_t attributes = 0;
  uint16_t made_by = 0;
  uint16_t needs_version = 0;
  uint16_t flags = 0;
  uint16_t method = 0;

  // Makes it a regular file with one of the two modes that pip tells apart.
  void set_executable(bool is_executable);
};

// Reads the list at a zip's end. These three raise a FormatError for a damaged zip.
std::vector<ZipMember> read_zip_members(const std::shared_ptr<const File>& zip);
// The same, but it does not visit each member's header, and so gives the header's place as
// `offset`.
std::vector<ZipMember> list_zip_members(const std::shared_ptr<const File>& zip);
// Where the packed bytes lie, behind the header at this place.
uint64_t offset_behind_header(ReadBuffer& zip, uint64_t header_offset);

// Makes new members, and keeps their packed bytes in a scratch file. They all have one time, so
// that equal files give equal zips. Each thread needs a packer of its own.
class ZipPacker {
 public:
  ZipMember pack(std::string name, const FileBytes& bytes, bool is_executable);

 private:
  std::shared_ptr<const File> scratch_;
  uint64_t end_ = 0;
};

// Uses the ZIP64 form only where a size, an offset or the count needs it.
void write_zip(const std::vector<ZipMember>& members, const File& output);

}  // namespace opkg
