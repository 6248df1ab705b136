#include "container/unpacker.h"

#include <archive_entry.h>

#include <climits>
#include <cstdio>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/progress.h"
#include "container/formats.h"
#include "package/version_control.h"

namespace opkg {
namespace {

constexpr int kMostHops = 40;  // as in Linux

// A few links to folders can stand for millions of files, so each copy that a link causes counts as
// several entries against the limit.
constexpr uint64_t kCopyWeight = 10;

std::string normalized(std::string_view name) {
  if (name.size() >= PATH_MAX) {
    throw FormatError(format("the entry {}... has too long a path", name.substr(0, 80)));
  }
  const std::string_view usual = name.substr(name.starts_with("./") ? 2 : 0);
  if (is_confined_path(usual)) return std::string(usual);
  std::vector<std::string_view> parts = split(name, "/");
  if (name.starts_with('/') || has(parts, "..")) {
    throw FormatError(format("the entry {} has a path that leads outside the package", name));
  }
  std::erase(parts, ".");
  return join(parts, "/");
}

// The part of a sorted map or set whose keys lie in a folder.
template <typename Sorted>
auto inside(const Sorted& items, const std::string& folder) {
  if (folder.empty()) return std::ranges::subrange(items.begin(), items.end());
  return std::ranges::subrange(items.lower_bound(folder + '/'), items.lower_bound(folder + '0'));
}

}  // namespace

UnpackedTree::UnpackedTree(std::string archive_name, uint64_t archive_size)
    : archive_name_(std::move(archive_name)), archive_size_(archive_size) {}

// The limit on entries bounds memory, so an entry with a long path counts as several.
void UnpackedTree::count(std::string_view path, uint64_t size, uint64_t weight) {
  stop_if_interrupted();
  limits.check_entries(archive_name_, entry_count_ += weight * (1 + (path.size() / 256)));
  limits.check_unpacked(archive_name_, archive_size_, size);
  limits.check_unpacked(archive_name_, archive_size_, unpacked_size_ += size);
}

std::string UnpackedTree::claim(std::string_view name) {
  std::string path = normalized(name);
  if (path.empty()) throw FormatError(format("the file or link \"{}\" has no name", name));
  links_.erase(path);
  shared_names_.erase(path);
  return path;
}

bool UnpackedTree::holds(std::string_view name) const {
  const std::string path = normalized(name);
  return files_.contains(path) || links_.contains(path);
}

void UnpackedTree::keep_only_files() {
  for (auto& [path, target] : links_) {
    files_.emplace(path, generated_entry(path, std::move(target)));
  }
  links_.clear();
  folders_.clear();
}

void UnpackedTree::add_file(std::string_view name, Entry content) {
  count(name, content.size);
  next_file_ = std::next(files_.insert_or_assign(next_file_, claim(name), std::move(content)));
}

void UnpackedTree::add_folder(std::string_view name) {
  count(name, 0);
  folders_.insert(normalized(name));
}

void UnpackedTree::add_link(std::string_view name, std::string target) {
  count(name, 0);
  if (target.empty() || target.size() >= PATH_MAX) {
    throw FormatError(format("the link {} has no valid target", name));
  }
  files_.erase(links_.emplace(claim(name), std::move(target)).first->first);
  next_file_ = files_.end();
}

void UnpackedTree::add_hard_link(std::string_view name, std::string_view target,
                                 std::optional<Entry> content) {
  const std::string path = normalized(target);
  if (const auto link = links_.find(path); link != links_.end()) {
    add_link(name, link->second);
  } else if (const auto file = files_.find(path); file != files_.end()) {
    const auto [shared, is_new] = shared_names_.try_emplace(path, shared_contents_.size());
    const size_t index = shared->second;
    if (is_new) shared_contents_.push_back(file->second);
    if (content) shared_contents_[index] = std::move(*content);
    add_file(name, shared_contents_[index]);
    shared_names_[normalized(name)] = index;
  } else {
    throw FormatError(
        format("the hard link {} names {}, which is not in the archive", name, target));
  }
}

bool UnpackedTree::has_children(const std::string& folder) const {
  return !inside(files_, folder).empty() || !inside(links_, folder).empty() ||
         !inside(folders_, folder).empty();
}

// Follows the link as the kernel would, one component at a time. Gives nothing if it leads outside.
std::optional<std::string> UnpackedTree::resolve(const std::string& link, int& hops) const {
  const std::string& target = links_.at(link);
  if (target.starts_with('/')) return std::nullopt;
  if (++hops > kMostHops) throw FormatError(format("the link {} is part of a loop", link));
  std::string place(parent_of(link));
  for (const std::string_view step : split(target, "/")) {
    if (step == ".") continue;
    if (step == ".." && place.empty()) return std::nullopt;
    place = step == ".." ? std::string(parent_of(place)) : join_path(place, step);
    if (!links_.contains(place)) continue;
    std::optional<std::string> further = resolve(place, hops);
    if (!further) return std::nullopt;
    place = std::move(*further);
  }
  return place;
}

Entry UnpackedTree::placed(Entry entry, std::string path) const {
  entry.origin.reserve(archive_name_.size() + path.size() + 2);
  entry.origin.assign(archive_name_).append("(").append(path).append(")");
  entry.path = std::move(path);
  return entry;
}

// Adds what `link` leads to, under the name `path`.
void UnpackedTree::expand(const std::string& link, const std::string& path, int depth,
                          Entries& out) {
  int hops = 0;
  const std::optional<std::string> resolved = resolve(link, hops);
  if (!resolved || is_within(link, *resolved)) {
    count(path, 0, depth == 0 ? 0 : kCopyWeight);
    const std::string& text = links_.at(link);
    out.push_back(
        placed({.link_target = text,
                .problem = format("{}{}, which {}", kUnfollowedLink, text,
                                  resolved ? "makes a loop" : "leads outside the archive")},
               path));
    return;
  }
  const std::string& target = *resolved;
  const auto file = files_.find(target);
  // Under the link's name, nothing would show any more that these files must not ship.
  if (file == files_.end() ? is_version_control(target, {path})
                           : is_version_controls_file(target, {path})) {
    count(path, 0, kCopyWeight);
    return;
  }
  if (file != files_.end()) {
    count(path, file->second.size, depth == 0 ? 0 : kCopyWeight);
    out.push_back(placed(file->second, path));
    if (depth == 0) out.back().link_target = links_.at(link);
    return;
  }
  count(path, 0, kCopyWeight);
  if (!folders_.contains(target) && !has_children(target)) {
    out.push_back(
        placed({.problem = format("it is a dangling link to {}", links_.at(link))}, path));
    return;
  }
  if (depth > kMostHops) {
    throw FormatError(format("the link {} is part of a loop", link));
  }
  for (const auto& [name, copied] : inside(files_, target)) {
    out.push_back(placed(copied, join_path(path, path_below(name, target))));
    count(out.back().path, copied.size, kCopyWeight);
  }
  for (const auto& [name, text] : inside(links_, target)) {
    expand(name, join_path(path, path_below(name, target)), depth + 1, out);
  }
}

void UnpackedTree::require_no_file_as_folder() const {
  // Each folder is looked up among the files, because there are far fewer folders than files.
  std::string_view checked;
  const auto require_folder = [&](std::string_view folder) {
    for (std::string_view above = folder; !is_within(checked, above); above = parent_of(above)) {
      if (files_.contains(above) || links_.contains(above)) {
        throw FormatError(
            format("the path {} is repeated, as a folder and as a file or link", above));
      }
    }
    checked = folder;
  };
  for (const auto& [path, file] : files_) require_folder(parent_of(path));
  for (const auto& [path, target] : links_) require_folder(parent_of(path));
  for (const std::string& folder : folders_) require_folder(folder);
}

Scan UnpackedTree::finish() && {
  require_no_file_as_folder();
  for (const auto& [path, index] : shared_names_) {
    Entry& file = files_.at(path);
    const Entry& content = shared_contents_[index];
    count(path, content.size - std::min(content.size, file.size), 0);
    file = content;
  }

  Scan scan;
  for (const std::string& folder : folders_) {
    if (!has_children(folder)) scan.empty_folders.push_back(placed({}, folder));
  }
  for (const auto& [path, target] : links_) expand(path, path, 0, scan.files);
  scan.files.reserve(scan.files.size() + files_.size());
  while (!files_.empty()) {
    auto node = files_.extract(files_.begin());
    scan.files.push_back(placed(std::move(node.mapped()), std::move(node.key())));
  }
  sort_by_path(scan.files);
  return scan;
}

namespace {

constexpr size_t kBufferSize = size_t{256} << 10;

}  // namespace

Scan Unpacker::read_all(const File& file, std::string_view kind, Enable enable) {
  const uint64_t size = file.stamp().size;
  Unpacker unpacker(file, {0, size}, size, kind, enable);
  unpacker.add_all();
  return std::move(unpacker).finish();
}

Unpacker::Unpacker(const File& file, FileSpan span, uint64_t stored_size, std::string_view kind,
                   Enable enable)
    : file_(file),
      span_(span),
      stored_size_(stored_size),
      kind_(kind),
      tree_(file.name(), stored_size),
      spool_(std::make_shared<const File>(File::scratch())),
      spool_content_(content_in(spool_)),
      spooled_(*spool_),
      stored_(kBufferSize, '\0'),
      reader_(archive_read_new(), archive_read_free) {
  if (!reader_ || enable(reader()) != ARCHIVE_OK) throw std::bad_alloc();
}

bool Unpacker::open() {
  progress.begin("unpacking", span_.size);
  if (const Compression* const compression =
          compression_around(file_.read_at(span_.offset, kContainerHeadSize))) {
    decompressor_.emplace(*compression, [this] { return next_stored(); });
  } else {
    archive_read_set_seek_callback(reader(), seek);
  }
  const int status = archive_read_open(reader(), this, nullptr, supply, nullptr);
  rethrow_failure();
  return status == ARCHIVE_OK;
}

uint64_t Unpacker::add_all() {
  if (!open()) fail();
  while (archive_entry* const header = next_header()) {
    add(header, text_or_empty(archive_entry_pathname(header)));
  }
  rethrow_failure();
  if (!decompressor_) return span_.size;
  // libarchive stops at the archive's end, and the compression's checksum comes after that.
  Decompressor& rest = *decompressor_;
  while (!next_from(rest).empty()) continue;
  return decompressed_size_;
}

la_ssize_t Unpacker::supply(archive* /*reader*/, void* self, const void** data) {
  auto& unpacker = *static_cast<Unpacker*>(self);
  try {
    const Bytes bytes = unpacker.decompressor_ ? unpacker.next_from(*unpacker.decompressor_)
                                               : unpacker.next_stored();
    *data = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  } catch (...) {
    unpacker.failure_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

la_int64_t Unpacker::seek(archive* /*reader*/, void* self, la_int64_t offset, int from) {
  auto& unpacker = *static_cast<Unpacker*>(self);
  auto target = static_cast<uint64_t>(offset);
  if (from != SEEK_SET) target += from == SEEK_END ? unpacker.span_.size : unpacker.position_;
  if (target > unpacker.span_.size) return ARCHIVE_FATAL;
  unpacker.position_ = target;
  return static_cast<la_int64_t>(target);
}

Bytes Unpacker::next_stored() {
  const size_t count = file_.read_at(span_.offset + position_, stored_.data(),
                                     std::min<uint64_t>(span_.size - position_, stored_.size()));
  progress.done = position_ += count;
  return {stored_.data(), count};
}

Bytes Unpacker::next_from(Decompressor& decompressor) {
  const Bytes bytes = decompressor.next();
  decompressed_size_ += bytes.size();
  // The tree counts only the sizes that members declare. This check also bounds the data in headers
  // and padding, for which it allows as much again.
  limits.check_unpacked(file_.name(), stored_size_, decompressed_size_ / 2);
  return bytes;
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
  // libarchive warns of a name that the C locale cannot show, which does no harm.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  return header;
}

Entry Unpacker::in_spool(archive_entry* header, uint64_t offset) const {
  return {.size = static_cast<uint64_t>(archive_entry_size(header)),
          .executable = (archive_entry_perm(header) & S_IXUSR) != 0,
          .content = spool_content_,
          .offset = offset};
}

void Unpacker::add(archive_entry* header, const std::string& name) {
  const mode_t type = archive_entry_filetype(header);
  Entry content = in_spool(header, spooled_.position());
  const uint64_t size = content.size;
  if (const std::string original = text_or_empty(archive_entry_hardlink(header));
      !original.empty()) {
    const bool has_data = type == AE_IFREG && size > 0;
    tree_.add_hard_link(name, original, has_data ? std::optional(content) : std::nullopt);
    if (has_data) spool(name, size);
  } else if (type == AE_IFDIR) {
    tree_.add_folder(name);
  } else if (type == AE_IFLNK) {
    tree_.add_link(name, text_or_empty(archive_entry_symlink(header)));
  } else if (type == AE_IFREG) {
    tree_.add_file(name, std::move(content));
    spool(name, size);
  } else {
    throw FormatError(format("the entry {} is a device, FIFO or socket", name));
  }
}

void Unpacker::spool(const std::string& name, uint64_t size) {
  const uint64_t start = spooled_.position();
  const void* data = nullptr;
  size_t count = 0;
  la_int64_t offset = 0;
  // Only reading past the end makes libarchive check a zip member's CRC.
  for (int status = 0;
       (status = archive_read_data_block(reader(), &data, &count, &offset)) != ARCHIVE_EOF;) {
    if (status != ARCHIVE_OK) fail(name);
    if (count == 0) continue;
    // The limits have counted only the size that the header gives.
    if (std::cmp_greater(offset, size) || count > size - offset) {
      throw FormatError(format("the entry {} is larger than its header says", name));
    }
    if (std::cmp_less(offset, spooled_.position() - start)) {
      throw FormatError(format("the parts of the sparse entry {} are out of order", name));
    }
    spooled_.seek(start + offset);
    spooled_.write({static_cast<const char*>(data), count});
  }
  // A sparse member may end in a hole.
  if (spooled_.position() == start + size) return;
  spooled_.seek(start + size - 1);
  spooled_.write({"\0", 1});
}

Scan Unpacker::finish() && {
  rethrow_failure();
  spooled_.flush();
  return std::move(tree_).finish();
}

}  // namespace opkg
