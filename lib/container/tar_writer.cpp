#include "container/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"
#include "base/path.h"

namespace opkg {
namespace {

// 2000-01-01. GNU tar warns about a time of zero.
constexpr time_t kFixedTime = 946'684'800;

}  // namespace

TarWriter::TarWriter(ByteSink sink)
    : sink_(std::move(sink)),
      ustar_(open_writer(archive_write_set_format_ustar)),
      gnu_(open_writer(archive_write_set_format_gnutar)) {}

TarWriter::Writer TarWriter::open_writer(int (*set_format)(archive*)) {
  const auto write = [](archive*, void* self, const void* data, size_t size) -> la_ssize_t {
    auto& writer = *static_cast<TarWriter*>(self);
    try {
      if (writer.sink_) writer.sink_({static_cast<const char*>(data), size});
    } catch (...) {
      writer.failure_ = std::current_exception();
      writer.sink_ = nullptr;
    }
    return static_cast<la_ssize_t>(size);
  };
  Writer made(archive_write_new(), archive_write_free);
  if (!made) throw std::bad_alloc();
  check(made.get(),
        set_format(made.get()) == ARCHIVE_OK &&
            archive_write_set_bytes_per_block(made.get(), 0) == ARCHIVE_OK &&
            archive_write_open(made.get(), this, nullptr, write, nullptr) == ARCHIVE_OK);
  return made;
}

// libarchive finishes an abandoned stream when it is freed, and those bytes must not reach the
// sink.
TarWriter::~TarWriter() { sink_ = nullptr; }

void TarWriter::check(archive* writer, bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded) return;
  const char* const cause = archive_error_string(writer);
  throw Error("", format("cannot write the tar stream: {}", cause != nullptr ? cause : "no cause"));
}

void TarWriter::write_member(const std::string& path, mode_t mode, const FileBytes& bytes,
                             const std::string& target) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                        archive_entry_free);
  if (!header) throw std::bad_alloc();
  archive_entry_copy_pathname(header.get(), ("./" + path).c_str());
  archive_entry_set_mode(header.get(), mode);
  archive_entry_set_size(header.get(), static_cast<la_int64_t>(bytes.size()));
  archive_entry_set_mtime(header.get(), kFixedTime, 0);
  if (!target.empty()) archive_entry_copy_symlink(header.get(), target.c_str());
  archive* writer = ustar_.get();
  int status = archive_write_header(writer, header.get());
  if (status == ARCHIVE_FAILED) status = archive_write_header(writer = gnu_.get(), header.get());
  check(writer, status == ARCHIVE_OK);
  bytes.for_each_piece([&](Bytes piece) {
    while (!piece.empty()) {
      const la_ssize_t written = archive_write_data(writer, piece.data(), piece.size());
      check(writer, written > 0);
      piece.remove_prefix(written);
    }
  });
  check(writer, archive_write_finish_entry(writer) == ARCHIVE_OK);
}

void TarWriter::enter_folder(std::string_view folder) {
  if (is_within(folder_, folder)) return;
  enter_folder(parent_of(folder));
  folder_ = folder;
  write_member(folder_, S_IFDIR | 0755, {}, "");
}

void TarWriter::add(const std::string& path, const Entry& entry, const FileBytes& bytes) {
  enter_folder(parent_of(path));
  if (entry.link_target.empty()) {
    write_member(path, S_IFREG | (entry.executable ? 0755 : 0644), bytes, "");
  } else {
    write_member(path, S_IFLNK | 0777, {}, entry.link_target);
  }
}

void TarWriter::finish() { check(ustar_.get(), archive_write_close(ustar_.get()) == ARCHIVE_OK); }

}  // namespace opkg
