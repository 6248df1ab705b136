#include "pack/vendor_copy.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/contents.h"
#include "cann/operators.h"
#include "cann/packager_files.h"
#include "output/tree_writer.h"

namespace opkg {
namespace {

enum class Verdict : uint8_t { replaceable, edited, users_file };

class EarlierCopy {
 public:
  EarlierCopy(const std::string& folder, const Entries& files, CopyKind kind)
      : folder_(folder), files_(files), kind_(kind), written_as_(written_as(folder)) {}

  // `successor` is the new package's file at the same path, or null.
  Verdict judge(const Entry& file, const Entry* successor) {
    // A staged file that the build still makes is the build's output.
    if (successor != nullptr && kind_ == CopyKind::staged && written_as_ != CopyKind::whole) {
      return Verdict::replaceable;
    }
    if (is_machine_litter(file)) return Verdict::replaceable;
    const Mark mark = file.problem.empty() ? mark_of(file) : Mark::unsupported;
    if (successor == nullptr) {
      if (mark == Mark::edited) return Verdict::edited;
      return packager_made(file, mark) ? Verdict::replaceable : Verdict::users_file;
    }
    const bool has_changed = mark == Mark::edited || (mark == Mark::none && had_mark(file));
    return has_changed && !have_same_content(file, *successor) ? Verdict::edited
                                                               : Verdict::replaceable;
  }

 private:
  bool packager_made(const Entry& file, Mark mark) {
    if (kind_ == CopyKind::staged && !reason_not_embedded({.path = file.path}).empty()) {
      return false;
    }
    // A link holds nothing, and what it leads to in here is judged for itself.
    if (!file.problem.empty()) {
      return is_link(file.origin) && is_within(real_path(file.origin), real_path(folder_));
    }
    if (mark == Mark::intact) return true;
    if (had_mark(file)) return false;
    // A staged folder mirrors the build, whatever folders that has.
    if (kind_ == CopyKind::whole && !lies_in_packagers_folder(file.path, package())) return false;
    if (has_packagers_shape(file.path)) return true;
    // Where marks cannot be kept, a dropped helper of a kernel's source must not stop every build.
    return may_be_an_ops_file(file.path) &&
           (mark == Mark::unsupported || is_named_after_op(file.path));
  }

  // True if opkg marked the file, should it have written it.
  bool had_mark(const Entry& file) const {
    return written_as_ && needs_mark(*written_as_, file.path);
  }

  // Few runs need it, and it copies the list.
  const Package& package() {
    if (!package_) package_ = {.vendor = std::string(name_of(folder_)), .entries = files_};
    return *package_;
  }

  bool is_named_after_op(std::string_view path) {
    if (!operators_) operators_.emplace(Operators::outline(package()));
    const std::string_view stem = op_named_by(path);
    return stem == "__init__" || operators_->find(stem) != nullptr;
  }

  const std::string& folder_;
  const Entries& files_;
  CopyKind kind_;
  std::optional<CopyKind> written_as_;
  std::optional<Package> package_;
  std::optional<Operators> operators_;
};

// The first of the package's own sources that lies in the folder, or empty.
std::string input_among(const Entries& present, const std::string& folder, const Package& package) {
  const std::string real_folder = real_path(folder);
  const auto is_inside = [&](const std::string& path) {
    return is_within(real_path(path), real_folder);
  };
  if (is_inside(package.source)) return package.source;
  if (const auto read = std::ranges::find_if(package.consulted, is_inside);
      read != package.consulted.end()) {
    return *read;
  }

  std::vector<FileId> ids;
  ids.reserve(present.size());
  for (const Entry& file : present) ids.push_back(file.stamp.id);
  std::ranges::sort(ids);
  for (const Entry& entry : package.entries) {
    if (entry.is_on_disk() && std::ranges::binary_search(ids, entry.stamp.id) &&
        is_inside(entry.origin)) {
      return entry.origin;
    }
  }
  return {};
}

}  // namespace

Scan list_replaceable(const std::string& folder, const Package& package, CopyKind kind,
                      std::string_view fix) {
  if (is_link(folder) || !is_folder(folder)) {
    throw Error(folder, "it exists, and is not a folder", fix);
  }
  Scan present = scan_folder(folder, {.as_input = false});
  if (const std::string input = input_among(present.files, folder, package); !input.empty()) {
    throw Error(folder, format("cannot replace it: it holds the input {}", input), fix);
  }

  constexpr size_t kMostNamed = 5;
  EarlierCopy copy(folder, present.files, kind);
  Strings users_files;
  Strings edited;
  auto next = package.entries.begin();
  for (const Entry& file : present.files) {
    // Without a stamp it could not be looked at, and may be a whole folder.
    if (file.stamp.id == FileId()) throw Error(file.origin, file.problem);
    while (next != package.entries.end() && next->path < file.path) ++next;
    const bool has_successor = next != package.entries.end() && next->path == file.path;
    const Verdict verdict = copy.judge(file, has_successor ? &*next : nullptr);
    if (verdict == Verdict::edited) edited.push_back(file.path);
    if (verdict == Verdict::users_file) users_files.push_back(file.path);
  }
  if (!edited.empty()) {
    throw Error(
        folder,
        format("cannot replace it: the edits of {} would be lost", some_of(edited, kMostNamed)),
        format("move that away, or {}", fix));
  }
  if (users_files.empty()) return present;
  throw Error(folder,
              format("cannot replace it: it holds {}, which no packager seems to have made",
                     some_of(users_files, kMostNamed)),
              format("move that away, or {}", fix));
}

bool needs_mark(CopyKind kind, std::string_view path) {
  return kind == CopyKind::whole || !has_packagers_shape(path);
}

std::string_view note_for(CopyKind kind) { return kind == CopyKind::whole ? "whole" : "staged"; }

std::optional<CopyKind> written_as(const std::string& folder) {
  const std::string note = note_on(folder);
  if (note.empty()) return std::nullopt;
  return note == note_for(CopyKind::whole) ? CopyKind::whole : CopyKind::staged;
}

}  // namespace opkg
