#include "container/tar_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <optional>

#include "base/error.h"
#include "base/limits.h"
#include "base/progress.h"
#include "container/gzip.h"
#include "container/tar_contents.h"

namespace opkg {
namespace {

constexpr size_t kReadSize = size_t{256} << 10;
constexpr int64_t kTarBlock = 512;

// The tar stream inside a part of a file, unpacked if it is gzip.
class TarStream {
 public:
  TarStream(const File& file, FileSpan span) : file_(file), rest_(span), archive_size_(span.size) {
    const std::string head = file.read_at(span.offset, 8);
    if (const std::string_view other = foreign_compression(head); !other.empty()) {
      throw FormatError(format("it is compressed with {}, and opkg reads only gzip", other));
    }
    if (has_gzip_magic(head)) gzip_.emplace([this] { return next_stored(); });
  }

  Bytes next() {
    const Bytes bytes = gzip_ ? gzip_->next() : next_stored();
    size_ += bytes.size();
    // Entries are counted as they are declared. This catches what hides in headers and padding.
    limits.check_unpacked(file_.name(), archive_size_, size_ / 2);
    return bytes;
  }

  // libarchive stops at the end marker, and gzip's checksum comes after it.
  uint64_t read_to_end() {
    while (!next().empty()) continue;
    return size_;
  }

  static la_ssize_t read(archive*, void* self, const void** data) {
    auto& stream = *static_cast<TarStream*>(self);
    try {
      const Bytes bytes = stream.next();
      *data = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      stream.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void fail(archive* reader) const {
    if (failure_) std::rethrow_exception(failure_);
    const char* const cause = archive_error_string(reader);
    throw FormatError(
        format("not a whole tar archive: {}", lower(cause != nullptr ? cause : "it is damaged")));
  }

 private:
  Bytes next_stored() {
    stored_ = file_.read_at(rest_.offset, std::min<uint64_t>(rest_.size, kReadSize));
    rest_.offset += stored_.size();
    rest_.size -= stored_.size();
    progress.advance(stored_.size());
    return stored_;
  }

  const File& file_;
  FileSpan rest_;
  uint64_t archive_size_;
  uint64_t size_ = 0;
  std::string stored_;
  std::optional<GzipReader> gzip_;
  std::exception_ptr failure_;  // waits here while libarchive's C frames unwind
};

class TarReader {
 public:
  TarReader(const File& file, FileSpan span)
      : stream_(file, span),
        contents_(file.name(), span.size),
        spool_(std::make_shared<const File>(File::scratch())),
        spooled_(*spool_) {
    // No filter is enabled, since for some libarchive would start another program.
    if (!reader_ || archive_read_support_format_tar(reader_.get()) != ARCHIVE_OK) {
      throw std::bad_alloc();
    }
  }

  Scan read() && {
    if (archive_read_open(reader_.get(), &stream_, nullptr, TarStream::read, nullptr) !=
        ARCHIVE_OK) {
      stream_.fail(reader_.get());
    }
    archive_entry* header = nullptr;
    for (int status = 0;
         (status = archive_read_next_header(reader_.get(), &header)) != ARCHIVE_EOF;) {
      // A warning is about a name that the C locale cannot show; its bytes are kept.
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) stream_.fail(reader_.get());
      add(header);
    }
    const int64_t end_marker = archive_read_header_position(reader_.get());
    if (static_cast<int64_t>(stream_.read_to_end()) < end_marker + kTarBlock) {
      throw FormatError("it is cut short: the tar archive has no end marker");
    }
    spooled_.flush();
    return std::move(contents_).finish();
  }

 private:
  static std::string text(const char* nullable) { return nullable != nullptr ? nullable : ""; }

  void add(archive_entry* header) {
    const std::string name = text(archive_entry_pathname(header));
    const mode_t type = archive_entry_filetype(header);
    if (const std::string original = text(archive_entry_hardlink(header)); !original.empty()) {
      contents_.add_hard_link(name, original);
    } else if (type == AE_IFDIR) {
      contents_.add_folder(name);
    } else if (type == AE_IFLNK) {
      contents_.add_link(name, text(archive_entry_symlink(header)));
    } else if (type == AE_IFREG) {
      const auto size = static_cast<uint64_t>(archive_entry_size(header));
      contents_.add_file(name, {.size = size,
                                .executable = (archive_entry_perm(header) & S_IXUSR) != 0,
                                .content = spool_content_,
                                .offset = spooled_.position()});
      spool(size);
    } else {
      throw FormatError(format("the entry {} is a device, FIFO or socket", name));
    }
  }

  void spool(uint64_t size) {
    while (size > 0) {
      const la_ssize_t count =
          archive_read_data(reader_.get(), buffer_.data(), std::min<uint64_t>(size, kReadSize));
      if (count < 0) stream_.fail(reader_.get());
      if (count == 0) {
        // libarchive gives no bytes for a member that is all hole.
        spooled_.seek(spooled_.position() + size - 1);
        spooled_.write({"\0", 1});
        return;
      }
      spooled_.write({buffer_.data(), static_cast<size_t>(count)});
      size -= count;
    }
  }

  TarStream stream_;
  TarContents contents_;
  std::shared_ptr<const File> spool_;
  std::shared_ptr<const Content> spool_content_ = content_in(spool_);
  WriteBuffer spooled_;
  std::string buffer_ = std::string(kReadSize, '\0');
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
};

}  // namespace

bool has_tar_magic(Bytes head) { return head.size() > 262 && head.substr(257, 5) == "ustar"; }

std::string_view foreign_compression(Bytes head) {
  if (head.starts_with("\xfd"
                       "7zXZ")) {
    return "xz";
  }
  if (head.starts_with("BZh")) return "bzip2";
  if (head.starts_with("\x28\xb5\x2f\xfd")) return "zstd";
  if (head.starts_with("PK\x03\x04")) return "zip";
  return {};
}

Scan read_tar(const File& file, FileSpan span) {
  progress.begin("unpacking", span.size);
  return TarReader(file, span).read();
}

}  // namespace opkg
