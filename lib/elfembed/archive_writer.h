#pragma once

#include <vector>

#include "base/file.h"
#include "base/platform.h"
#include "elfembed/manifest.h"
#include "elfembed/payload_object.h"

namespace opkg {

// Writes a GNU ar archive of one object per file, then the manifest. Every member's place is
// known from the sizes alone, so threads write members in any order and the bytes come out the
// same; llvm::writeArchive would hold them all in memory.
class ArchiveWriter {
 public:
  // `plan` lists the files, without their digests.
  ArchiveWriter(const File& file, Manifest plan, Platform platform);

  // Each worker may call this at the same time, once for each file in all.
  void add(size_t worker, size_t index, Bytes bytes, const Digest& digest);

  // Writes the manifest and the symbol index.
  void finish();

  const Manifest& manifest() const { return manifest_; }
  const std::string& manifest_symbol() const { return manifest_symbol_; }
  uint64_t manifest_size() const { return manifest_size_; }

 private:
  struct Member {
    std::string alias;
    uint64_t name_offset = 0;
    uint64_t offset = 0;  // from the first member
    uint64_t size = 0;

    uint64_t symbol_count() const { return alias.empty() ? 1 : 4; }
  };

  bool is_manifest(size_t index) const { return index == manifest_.files.size(); }
  std::string member_name(size_t index) const;
  PayloadObject object_for(size_t index) const;
  std::string symbols_of(size_t index) const;
  void choose_aliases();
  void lay_out();
  uint64_t index_size() const;
  void write_member(size_t index, Bytes bytes, WriteBuffer& out) const;
  void write_index_and_names() const;

  const File& file_;
  Manifest manifest_;
  Platform platform_;
  bool far_ = false;
  std::string manifest_symbol_;
  uint64_t manifest_size_ = 0;
  std::vector<Member> members_;
  std::vector<WriteBuffer> buffers_;

  uint64_t symbol_count_ = 0;
  uint64_t symbol_names_size_ = 0;
  uint64_t member_names_size_ = 0;
  uint64_t index_word_size_ = 4;
  uint64_t first_member_ = 0;
};

}  // namespace opkg
