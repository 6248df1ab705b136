#include "container/unpacker.h"

#include <archive_entry.h>

#include "base/error.h"

namespace opkg {
namespace {

constexpr size_t kBufferSize = size_t{256} << 10;

}  // namespace

Unpacker::Unpacker(std::string name, uint64_t stored_size, std::string_view kind,
                   int (*enable)(archive*))
    : kind_(kind),
      tree_(std::move(name), stored_size),
      spool_(std::make_shared<const File>(File::scratch())),
      spool_content_(content_in(spool_)),
      spooled_(*spool_),
      buffer_(kBufferSize, '\0'),
      reader_(archive_read_new(), archive_read_free) {
  if (!reader_ || enable(reader()) != ARCHIVE_OK) throw std::bad_alloc();
}

void Unpacker::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Unpacker::fail(std::string_view member) const {
  rethrow_failure();
  const std::string cause = lower(trim(text_or_empty(archive_error_string(reader()))));
  throw FormatError(format("not a whole {} archive: {}{}{}", kind_,
                           cause.empty() ? "it is damaged" : cause, member.empty() ? "" : ", in ",
                           member));
}

archive_entry* Unpacker::next_header() const {
  archive_entry* header = nullptr;
  const int status = archive_read_next_header(reader(), &header);
  if (status == ARCHIVE_EOF) return nullptr;
  // A warning is about a name that the C locale cannot show.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  return header;
}

void Unpacker::add(archive_entry* header, const std::string& name) {
  const mode_t type = archive_entry_filetype(header);
  if (const std::string original = text_or_empty(archive_entry_hardlink(header));
      !original.empty()) {
    tree_.add_hard_link(name, original);
  } else if (type == AE_IFDIR) {
    tree_.add_folder(name);
  } else if (type == AE_IFLNK) {
    tree_.add_link(name, text_or_empty(archive_entry_symlink(header)));
  } else if (type == AE_IFREG) {
    const auto size = static_cast<uint64_t>(archive_entry_size(header));
    tree_.add_file(name, {.size = size,
                          .executable = (archive_entry_perm(header) & S_IXUSR) != 0,
                          .content = spool_content_,
                          .offset = spooled_.position()});
    spool(name, size);
  } else {
    throw FormatError(format("the entry {} is a device, FIFO or socket", name));
  }
}

size_t Unpacker::read_data(const std::string& name, uint64_t most) {
  const la_ssize_t count =
      archive_read_data(reader(), buffer_.data(), std::min<uint64_t>(most, buffer_.size()));
  if (count < 0) fail(name);
  return static_cast<size_t>(count);
}

void Unpacker::spool(const std::string& name, uint64_t size) {
  while (size > 0) {
    const size_t count = read_data(name, size);
    if (count == 0) {
      // libarchive gives no bytes for a member that is all hole.
      spooled_.seek(spooled_.position() + size - 1);
      spooled_.write({"\0", 1});
      return;
    }
    spooled_.write({buffer_.data(), count});
    size -= count;
  }
  // A zip member's CRC is checked only at its end, and the limits have counted only its header.
  if (read_data(name, 1) != 0) {
    throw FormatError(format("the entry {} is larger than its header says", name));
  }
}

Scan Unpacker::finish() && {
  rethrow_failure();
  spooled_.flush();
  return std::move(tree_).finish();
}

}  // namespace opkg
