#include "output/transaction.h"

#include <fcntl.h>
#include <unistd.h>

#include <ranges>
#include <set>
#include <utility>

#include "base/disk.h"
#include "base/disk_call.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/progress.h"
#include "output/access.h"
#include "output/tree_writer.h"

namespace opkg {
namespace {

using Action = Change::Action;
using Status = std::optional<struct stat>;

// Turns a link's own status into that of its target. Returns nothing for a dangling link.
Status followed(const std::string& path, const Status& own) {
  return own && S_ISLNK(own->st_mode) ? find_status(path) : own;
}

// Returns the status of the file or link that an output will replace. Refuses to replace anything
// else.
Status look_at(const std::string& path) {
  const Status own = find_own_status(path);
  if (const Status file = followed(path, own); file && !S_ISREG(file->st_mode)) {
    throw Error(path, format("cannot write it: it is {}",
                             S_ISDIR(file->st_mode) ? "a folder" : "not a regular file"));
  }
  return own;
}

struct stat look_again(const std::string& path, const FileStamp& as_read) {
  const Status own = find_own_status(path);
  const Status file = followed(path, own);
  if (!own || !file || stamp_of(*file) != as_read) throw_changed(path);
  return *own;
}

constexpr size_t kFirstCompared = size_t{16} << 10;
constexpr size_t kComparedAtOnce = size_t{128} << 10;

// Stops a feed at the first piece that differs.
struct Difference : std::exception {};

PieceFeed feed_of(Bytes content) {
  return [content](const PieceSink& sink) { sink(content); };
}

bool holds_text(const std::string& path, const PieceFeed& content) try {
  if (is_forbidden(path)) return false;
  const File existing = File::open(path);
  uint64_t offset = 0;
  std::string block;
  Bytes rest;
  content([&](Bytes piece) {
    while (!piece.empty()) {
      if (rest.empty()) {
        block =
            existing.read_at(offset, std::clamp<uint64_t>(offset, kFirstCompared, kComparedAtOnce));
        rest = block;
        offset += block.size();
      }
      const size_t common = std::min(piece.size(), rest.size());
      if (common == 0 || piece.substr(0, common) != rest.substr(0, common)) throw Difference();
      piece.remove_prefix(common);
      rest.remove_prefix(common);
    }
  });
  return rest.empty() && offset == existing.stamp().size;
} catch (const Difference&) {
  return false;
}

bool has_content_of(const std::string& path, const File& fresh) {
  const Status old = find_status(path);
  const struct stat status = fresh.status();
  if (!old || status.st_size != old->st_size || ((status.st_mode & ~old->st_mode) & S_IXUSR) != 0 ||
      is_forbidden(path)) {
    return false;
  }
  const File existing = File::open(path);
  for (off_t offset = 0; offset < status.st_size; offset += kComparedAtOnce) {
    if (existing.read_at(offset, kComparedAtOnce) != fresh.read_at(offset, kComparedAtOnce)) {
      return false;
    }
  }
  return true;
}

std::string made_folder(const Change& change) {
  if (disk_call("mkdir", mkdir, change.temporary().c_str(), 0777) != 0) {
    throw_system_error(change.path(), "write it");
  }
  return change.temporary();
}

// Rewriting a user's file must not change who may read and write it.
void take_access(const File& file, const Status& old) {
  if (!old) return;
  struct stat model = *old;
  model.st_mode = inherited_mode(*old, file.status(), S_IXUSR);
  file.take_access_of(model);
}

bool is_new_folder_to_flush(const Change* step) {
  return step->is_folder() && step->has_content_to_flush();
}

// The renames must reach the disk before the deletions that follow them do.
void flush_renames(std::span<Change* const> steps) {
  std::set<std::string> folders;
  for (const Change* const step : steps) {
    if (step->needs_flush() && step->displaces_folder()) folders.insert(folder_of(step->path()));
  }
  for (const std::string& folder : folders) File::open_folder(folder).sync();
}

ChangedPath changed_path(const Change& change) {
  return {change.path(), change.action() == Action::remove};
}

}  // namespace

std::string change_line(const ChangedPath& change) {
  return (change.was_removed ? "removed " : "updated ") + change.path;
}

Transaction::Transaction(const Strings& folders, Worth worth)
    : lock_(folders), temporaries_(lock_), worth_(worth) {
  try {
    for (const std::string& folder : std::set(folders.begin(), folders.end())) {
      sort_out_leftovers(folder);
    }
  } catch (...) {
    discard();
    throw;
  }
}

Transaction::~Transaction() { discard(); }

// A killed run may have left an old vendor's folder beside the new one. Its foreign files are set
// aside by OldFolder's rule, and the rest is removed.
void Transaction::sort_out_leftovers(const std::string& folder) {
  const std::vector<Temporaries::Displaced> leftovers = temporaries_.clear_leftovers(folder);
  if (leftovers.empty()) return;
  for (const auto& [path, home] : leftovers) {
    const OldFolder old(path);
    const std::optional<Receipt> successor = Receipt::read_if_usable(home);
    const Entries foreign = old.foreign_files({successor ? &*successor : nullptr});
    const std::string prefix =
        kept_prefix(join_path(folder, first_component(path_below(home, folder))));
    set_aside(name_kept_folder(home, prefix, foreign, kept_), foreign, old.scan().empty_folders);
    claim(path);
    plan(Action::remove, true, Worth::data, path, folder, Change::Seen::folder_with(old.files()));
  }
  commit();
  temporaries_.clear_leftovers(folder);
}

void Transaction::claim(const std::string& path) {
  std::unique_lock lock(mutex_);
  auto known = claims_by_spelling_.find(folder_of(path));
  if (known == claims_by_spelling_.end()) {
    lock.unlock();
    const FileId folder = File::open_folder(folder_of(path)).stamp().id;
    temporaries_.clear_leftovers(folder_of(path));
    lock.lock();
    known = claims_by_spelling_.try_emplace(folder_of(path), &claims_[folder]).first;
  }
  const auto [first, is_new] =
      known->second->try_emplace(std::string(name_of(path)), &known->first);
  if (is_new) return;
  // The names are sorted, so that the message does not depend on which thread came first.
  const std::set<std::string> names = {join_path(*first->second, name_of(path)),
                                       join_path(known->first, name_of(path))};
  if (names.size() == 1) throw Error(path, "opkg would write it twice");
  throw Error(*names.rbegin(),
              format("it is the same file as {}, and opkg would write it twice", *names.begin()),
              "put a copy in place of the link that joins them");
}

Change& Transaction::plan(Action action, bool is_folder, Worth worth, const std::string& path,
                          const std::string& home, const Change::Seen& seen) {
  Change change(action, is_folder, worth, path, temporaries_.new_path(home), seen);
  if (change.has_content_to_flush()) flusher_.watch(home);
  const std::scoped_lock lock(mutex_);
  return changes_.emplace_back(std::move(change));
}

void Transaction::finish_writing(Change& change, File file) {
  change.note_written(file.stamp());
  if (change.needs_flush()) {
    flusher_.add(std::move(file));
  } else {
    file.close();
  }
}

Transaction::NewContent Transaction::plan_text(const std::string& path, const Status& old,
                                               Worth worth, const PieceFeed& content) {
  Change& change = plan(old ? Action::replace : Action::create, false, worth, path, folder_of(path),
                        {old ? stamp_of(*old) : FileStamp()});
  File file = File::create(change.temporary(), path, false);
  take_access(file, followed(path, old));
  WriteBuffer out(file);
  content([&](Bytes piece) { out.write(piece); });
  out.flush();
  finish_writing(change, std::move(file));
  return content_at(change.temporary());
}

Transaction::NewContent Transaction::create(const std::string& path, Bytes content) {
  claim(path);
  return plan_text(path, std::nullopt, worth_, feed_of(content));
}

Transaction::NewContent Transaction::replace(const std::string& path, const FileStamp& as_read,
                                             Bytes content) {
  claim(path);
  return plan_text(path, look_again(path, as_read), Worth::data, feed_of(content));
}

void Transaction::remove(const std::string& path, const FileStamp& as_read) {
  claim(path);
  plan(Action::remove, false, worth_, path, folder_of(path), {stamp_of(look_again(path, as_read))});
}

void Transaction::keep(const std::string& path) { claim(path); }

Transaction::NewContent Transaction::write(const std::string& path, Bytes content) {
  return write(path, feed_of(content));
}

Transaction::NewContent Transaction::write(const std::string& path, const PieceFeed& content) {
  claim(path);
  const Status old = look_at(path);
  const bool is_current = followed(path, old) && holds_text(path, content);
  return is_current ? nullptr : plan_text(path, old, worth_, content);
}

const File& Transaction::open(const std::string& path, bool executable) {
  claim(path);
  const Status old = look_at(path);
  Change& change = plan(old ? Action::replace : Action::create, false, worth_, path,
                        folder_of(path), {old ? stamp_of(*old) : FileStamp()});
  OpenFile opened{&change, File::create(change.temporary(), path, executable)};
  take_access(opened.file, followed(path, old));
  const std::scoped_lock lock(mutex_);
  return open_files_.emplace_back(std::move(opened)).file;
}

std::string Transaction::create_tree(const std::string& path, const std::string& home) {
  claim(path);
  return made_folder(plan(Action::create, true, worth_, path, home, {}));
}

std::string Transaction::replace_tree(const std::string& path, const std::string& home,
                                      std::span<const Entry> as_listed, mode_t needs) {
  claim(path);
  const Change& change =
      plan(Action::replace, true, worth_, path, home, Change::Seen::folder_with(as_listed));
  std::string fresh = made_folder(change);
  // The new folder takes the old one's access at once, so that nobody else can read it while it is
  // filled.
  const Status old = find_own_status(path);
  const Status own = find_own_status(fresh);
  if (!old || !own) throw_changed(path);
  set_access(fresh, path, *old, inherited_mode(*old, *own, needs) | S_IRWXU);
  const std::scoped_lock lock(mutex_);
  replacing_trees_.push_back({&change, needs});
  return fresh;
}

void Transaction::set_aside(KeptFiles kept, const Entries& files, const Entries& empty_folders) {
  if (files.empty()) return;
  claim(kept.folder);
  const std::string fresh =
      made_folder(plan(Action::create, true, Worth::data, kept.folder, folder_of(kept.folder), {}));
  const std::string& first = files.front().origin;
  const Status owner = find_status(first.substr(0, first.size() - files.front().path.size()) + ".");
  if (!owner) throw_changed(kept.origin);
  const TreeWriter writer(fresh, kept.folder, files);
  writer.need_all_folders();
  // A git repository, for one, is broken without its empty folders.
  for (const Entry& empty : empty_folders) writer.create_folder(empty.path);
  // The folders that these files lay in may have kept other users out, so the new ones are private.
  const Scan made = scan_folder(fresh, {.as_input = false});
  if (!made.files.empty()) throw Error(kept.folder, made.files.front().problem);
  for (const std::string& folder : made.folders) set_access(folder, kept.folder, *owner, S_IRWXU);
  for (const Entry& file : files) writer.adopt(file);
  kept_.push_back(std::move(kept));
}

void Transaction::remove_tree(const std::string& path, const std::string& home,
                              std::span<const Entry> as_listed) {
  claim(path);
  plan(Action::remove, true, worth_, path, home, Change::Seen::folder_with(as_listed));
}

void Transaction::remove_link(const std::string& path) {
  claim(path);
  const Status own = find_own_status(path);
  if (!own || !S_ISLNK(own->st_mode)) throw_changed(path);
  plan(Action::remove, false, worth_, path, folder_of(path), {stamp_of(*own)});
}

std::vector<Change*> Transaction::finish_planning() {
  std::set<const Change*> needless;
  for (auto& [change, file] : open_files_) {
    if (change->action() == Action::replace && has_content_of(change->path(), file)) {
      needless.insert(change);
    } else {
      finish_writing(*change, std::move(file));
    }
  }
  flusher_.finish();
  for (const auto& [change, needs] : replacing_trees_) {
    inherit_access(change->temporary(), change->path(), needs);
  }
  std::vector<Change*> steps;
  for (Change& change : changes_) {
    if (!needless.contains(&change)) steps.push_back(&change);
  }
  return steps;
}

std::vector<ChangedPath> Transaction::commit(const std::string& target) {
  progress.begin("finishing", 0);
  std::vector<Change*> steps = finish_planning();
  // Set-aside files must be in place before their originals go, so new folders come first, and
  // steps that take files away come after all the others. The target comes last of all.
  const auto last = std::ranges::stable_partition(
      steps, [&](const Change* step) { return step->path() != target && !step->takes_away(); });
  std::ranges::stable_partition(last, [&](const Change* step) { return step->path() != target; });
  const std::span<Change*> files =
      std::ranges::stable_partition(steps.begin(), last.begin(), &Change::is_folder);
  parallel_for(steps.size(), [&](size_t, size_t index) { steps[index]->require_as_seen(); });
  try {
    for (Change* const step : std::span(steps.data(), files.data())) step->place();
    // A first install takes nothing away, so it need not wait for the disk. Otherwise new
    // folders are flushed with their whole file system, which covers their files and their lists of
    // names.
    if ((!kept_.empty() || std::ranges::any_of(steps, &Change::takes_away)) &&
        std::ranges::any_of(steps, is_new_folder_to_flush)) {
      flusher_.flush_file_systems();
    }
    parallel_for(files.size(), [&](size_t, size_t index) { files[index]->place(); });
    for (Change* const step : last) step->place();
    flush_renames(steps);
  } catch (const std::exception& failure) {
    roll_back(failure.what());
    throw;
  }
  is_committed_ = true;
  lock_.keep_created();

  std::vector<ChangedPath> changed;
  changed.reserve(steps.size());
  for (const Change* step : steps) changed.push_back(changed_path(*step));
  std::ranges::sort(changed, {}, &ChangedPath::path);
  parallel_for(changes_.size(), [&](size_t, size_t index) { changes_[index].discard(); });
  // The renames updated the times of folders that a build tool may watch as inputs. The target must
  // be newer than those, or the tool would run the job again.
  if (!last.empty() && last.back()->path() == target) {
    disk_call("utimensat", utimensat, AT_FDCWD, target.c_str(), nullptr, 0);
  }

  open_files_.clear();
  replacing_trees_.clear();
  changes_.clear();
  claims_by_spelling_.clear();
  claims_.clear();
  is_committed_ = false;
  return changed;
}

void Transaction::roll_back(const std::string& cause) {
  Strings stuck;
  for (Change& change : std::views::reverse(changes_)) {
    try {
      if (change.has_effect()) change.undo();
    } catch (const Error& error) {
      const std::string earlier =
          change.displaced().empty()
              ? ""
              : format("; until opkg runs here again, what it held is in {}", change.displaced());
      stuck.push_back(
          format("{} ({}{})", change_line(changed_path(change)), error.cause(), earlier));
    }
  }
  if (stuck.empty()) return;
  std::ranges::sort(stuck);
  throw Error("", format("{}; and these changes could not be undone: {}", cause, join(stuck, ", ")),
              "cure the cause, then run the same command again");
}

void Transaction::discard() noexcept {
  for (const Change& change : changes_) {
    if (is_committed_ || !change.has_effect()) change.discard();
  }
}

}  // namespace opkg
