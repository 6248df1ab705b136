#include "pack/staging.h"

#include "base/disk.h"
#include "base/parallel.h"
#include "base/path.h"
#include "pack/vendor_copy.h"

namespace opkg {

StagedTree::StagedTree(std::string folder, const Package& package)
    : folder_(std::move(folder)), package_(package), entries_(package.entries) {}

void StagedTree::list() {
  exists_ = !folder_.empty() && exists(folder_);
  if (exists_) {
    present_ = list_replaceable(folder_, package_, CopyKind::staged, "give -c a folder of its own");
  }
}

void StagedTree::start_listing() {
  if (!folder_.empty()) listing_ = start_task([this] { list(); });
}

void StagedTree::mark_stale(std::string_view path) {
  std::string_view folder = stale_folder_ ? *stale_folder_ : parent_of(path);
  // Only a folder that exists before and after can be exchanged.
  while (!folder.empty() &&
         (!is_within(parent_of(path), folder) || entries_in(entries_, folder).empty() ||
          entries_in(present_.files, folder).empty())) {
    folder = parent_of(folder);
  }
  stale_folder_ = std::string(folder);
}

void StagedTree::compare(Rebuild& rebuild) {
  if (!listing_.valid()) return;
  listing_.get();
  const auto differs = [&](std::string_view path, std::string_view how) {
    if (!rebuild.is_needed()) {
      rebuild.require(format("the staged {} {}", join_path(folder_, path), how));
    }
    if (stale_folder_ != "") mark_stale(path);
  };
  for (const Entry& folder : present_.empty_folders) differs(folder.path, "is an empty folder");

  // For each staged file whose stamp proves nothing, the entry that it should equal.
  std::vector<std::optional<size_t>> doubtful(present_.files.size());
  size_t at = 0;
  for (size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    for (; at < present_.files.size() && present_.files[at].path < entry.path; ++at) {
      differs(present_.files[at].path, "does not belong there");
    }
    if (at == present_.files.size() || present_.files[at].path != entry.path) {
      differs(entry.path, "is missing");
      continue;
    }
    const Entry& copy = present_.files[at++];
    const BuildState::Input* const record = rebuild.unchanged(index);
    if (record == nullptr || !copy.problem.empty() || copy.size != entry.size ||
        copy.executable != entry.executable) {
      differs(entry.path, "changed");
    } else if (!rebuild.trusts_output(record->staged_stamp, copy.stamp)) {
      doubtful[at - 1] = index;
    }
  }
  for (const Entry& extra : std::span(present_.files).subspan(at)) {
    differs(extra.path, "does not belong there");
  }

  const Pass pass{.step = "comparing",
                  .wanted = [&](size_t index) { return doubtful[index].has_value(); },
                  .on_unreadable = [](const Entry&, const std::string&) {}};
  for_each_file(present_.files, pass, [&](const Visit& copy) {
    std::optional<size_t>& index = doubtful[copy.index];
    if (!index || digest_of(copy.bytes) != rebuild.unchanged(*index)->digest) return;
    rebuild.note_staged(*index, copy.entry.stamp);
    index.reset();
  });
  for (at = 0; at < doubtful.size(); ++at) {
    if (doubtful[at]) differs(present_.files[at].path, "changed");
  }
}

void StagedTree::begin(Transaction& transaction) {
  if (!stale_folder_) {
    present_ = {};
    return;
  }
  // The note on a whole copy says that each file is marked, which a staged part would belie.
  if (exists_ && written_as(folder_) == CopyKind::whole) stale_folder_ = "";
  const std::string target = join_path(folder_, *stale_folder_);
  const std::string home = folder_of(folder_);
  const std::string fresh =
      exists_ ? transaction.replace_tree(target, home, entries_in(present_.files, *stale_folder_))
              : transaction.create_tree(target, home);
  present_ = {};
  writer_.emplace(fresh, target, entries_in(entries_, *stale_folder_), *stale_folder_);
  if (stale_folder_->empty()) writer_->leave_note(note_for(CopyKind::staged));
}

bool StagedTree::needs(const Entry& entry) const {
  return stale_folder_ && is_within(entry.path, *stale_folder_);
}

void StagedTree::write(const Visit& file, Rebuild& rebuild) const {
  if (writer_ && needs(file.entry)) {
    rebuild.note_staged(file.index, writer_->write(file.entry, file.bytes,
                                                   needs_mark(CopyKind::staged, file.entry.path)));
  }
}

}  // namespace opkg
