#pragma once

#include <archive.h>

#include <exception>

#include "base/file.h"
#include "container/unpacked_tree.h"

namespace opkg {

// What the readers of tar and zip share. It takes members from libarchive, holds them to the
// limits and refusals of an UnpackedTree, and spools their bytes to one scratch file that the
// entries share. No filter of libarchive is enabled, since some would start another program.
class Unpacker {
 public:
  // `kind` names the format in messages, and `enable` is libarchive's function that adds it.
  // The limits allow by `stored_size`.
  Unpacker(std::string name, uint64_t stored_size, std::string_view kind, int (*enable)(archive*));

  archive* reader() const { return reader_.get(); }

  // Null after the last.
  archive_entry* next_header() const;
  void add(archive_entry* header, const std::string& name);
  Scan finish() &&;

  // Runs the work of a callback, and keeps its exception until libarchive's C frames are left.
  template <typename Work>
  int64_t call_back(const Work& work) noexcept {
    try {
      return static_cast<int64_t>(work());
    } catch (...) {
      failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  // Throws what a callback kept, if any did.
  void rethrow_failure() const;
  // Throws that, or else libarchive's complaint as a FormatError.
  [[noreturn]] void fail(std::string_view member = {}) const;

 private:
  size_t read_data(const std::string& name, uint64_t most);
  void spool(const std::string& name, uint64_t size);

  std::string_view kind_;
  UnpackedTree tree_;
  std::shared_ptr<const File> spool_;
  std::shared_ptr<const Content> spool_content_;
  WriteBuffer spooled_;
  std::string buffer_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
};

inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace opkg
