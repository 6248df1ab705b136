#include "package/package.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"

namespace opkg {

void Package::skip_if(const std::function<std::string_view(const Entry&)>& reason) {
  // Starting threads takes as long as judging about this many entries.
  constexpr size_t kFewEntries = 2000;
  std::vector<std::string_view> reasons(entries.size());
  parallel_for(
      entries.size(), [&](size_t, size_t index) { reasons[index] = reason(entries[index]); },
      /*long_jobs=*/0, entries.size() > kFewEntries);
  std::erase_if(entries, [&](const Entry& entry) {
    const std::string_view why = reasons[&entry - entries.data()];
    if (!why.empty()) skipped[std::string(why)].push_back(entry.origin);
    return !why.empty();
  });
}

void Package::settle() {
  sort_by_path(entries);
  const auto repeats = std::ranges::unique(entries, [](const Entry& first, const Entry& second) {
    if (first.path != second.path) return false;
    if (have_same_content(first, second)) return true;
    throw Error(second.origin,
                format("it differs from {}, and both would become {}", first.origin, first.path),
                "remove the stale one, or rebuild from a clean folder");
  });
  entries.erase(repeats.begin(), repeats.end());

  for (size_t index = 0; index + 1 < entries.size(); ++index) {
    // If a folder has this file's path, the very next entry starts with that path. Testing this
    // first spares nearly every file the search.
    const Entry& entry = entries[index];
    if (!entries[index + 1].path.starts_with(entry.path)) continue;
    if (!entries_in(entries, entry.path).empty()) {
      if (!entry.problem.empty()) throw Error(entry.origin, entry.problem);
      throw Error(entry.origin, format("{} would be both a file and a folder", entry.path));
    }
  }
}

void Package::flatten_broken_links() {
  for (Entry& entry : entries) {
    if (entry.link_target.empty()) continue;
    const Entry* const target =
        find_entry(entries, link_destination(entry.path, entry.link_target));
    // Behind a linked folder, the same text can lead to another file.
    const bool is_same_file = target != nullptr && target->stamp.id == entry.stamp.id &&
                              target->offset == entry.offset && target->size == entry.size;
    if (!is_same_file) entry.link_target.clear();
  }
}

}  // namespace opkg
