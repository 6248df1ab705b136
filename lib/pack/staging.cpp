#include "pack/staging.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/layout.h"
#include "source/filters.h"

namespace opkg {
namespace {

constexpr std::string_view kOtherBase = "give -c a folder of its own";

}  // namespace

StagedTree::StagedTree(std::string folder, const Package& package)
    : folder_(std::move(folder)), entries_(package.entries) {
  if (!exists(folder_)) return;
  if (!is_folder(folder_)) {
    throw Error(folder_, "cannot stage here: it is not a folder", kOtherBase);
  }
  if (is_within(real_path(package.source), real_path(folder_))) {
    throw Error(folder_, format("cannot stage here: it holds the input {}", package.source),
                kOtherBase);
  }
  for (const std::string& name : list_folder(folder_)) {
    if (!is_one_of(name, {"op_impl", "framework"}) && name != ".DS_Store") refuse_foreign(name);
  }
  present_ = scan_folder(folder_, {.as_input = false});
  for (const Entry& file : present_.files) {
    // An operator project has a framework/ too, with its plugins' sources.
    if (contains(file.path, "_plugin") && matches_glob("framework/*_plugin", file.path) &&
        find_entry(entries_, file.path) == nullptr) {
      refuse_foreign(file.path);
    }
    // CANN's script copies whole folders to these two places, so anything there may be its work.
    if (is_within(file.path, kTbeFolder) || is_within(file.path, "framework") ||
        is_litter(file.path)) {
      continue;
    }
    if (!reason_not_embedded(file).empty()) refuse_foreign(file.path);
  }
  refuse_inputs();
}

void StagedTree::refuse_foreign(std::string_view path) const {
  throw Error(
      folder_,
      format("cannot stage here: it holds {}, which is no part of a staged vendor tree", path),
      format("move that away, or {}", kOtherBase));
}

void StagedTree::refuse_inputs() const {
  std::vector<FileId> staged;
  staged.reserve(present_.files.size());
  for (const Entry& file : present_.files) staged.push_back(file.stamp.id);
  std::ranges::sort(staged);
  for (const Entry& entry : entries_) {
    if (entry.is_on_disk() && std::ranges::binary_search(staged, entry.stamp.id) &&
        is_within(real_path(entry.origin), real_path(folder_))) {
      throw Error(folder_, format("cannot stage here: it holds the input {}", entry.origin),
                  kOtherBase);
    }
  }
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
  present_ = {};
}

void StagedTree::begin(Outputs& outputs) {
  if (!stale_folder_) return;
  const std::string target = join_path(folder_, *stale_folder_);
  writer_.emplace(outputs.tree(target, folder_of(folder_)), target,
                  entries_in(entries_, *stale_folder_), *stale_folder_);
}

void StagedTree::write(const Visit& file, Rebuild& rebuild) const {
  if (writer_ && stale_folder_ && is_within(file.entry.path, *stale_folder_)) {
    rebuild.note_staged(file.index, writer_->write(file.entry, file.bytes));
  }
}

}  // namespace opkg
