#include "inspect/diff.h"

#include "base/path.h"
#include "cann/inventory.h"
#include "cann/layout.h"
#include "package/pass.h"
#include "source/filters.h"
#include "source/source.h"

namespace opkg {
namespace {

// Reduces both packages to what each kind can hold.
void make_comparable(Package& before, Package& after, Strings& notes) {
  if (before.traits == after.traits) return;
  const auto either = [&](bool Traits::* trait) {
    return before.traits.*trait || after.traits.*trait;
  };
  const bool embedded = either(&Traits::is_embedded);
  const bool built = either(&Traits::is_unfinished);
  for (Package* const package : {&before, &after}) {
    if (embedded) keep_embeddable(*package);
    if (built) drop_litter(*package);
    if (built || embedded) clear_runpaths(*package);
    std::erase_if(package->entries, [&](const Entry& entry) {
      return is_impl_placeholder(entry) ||
             (either(&Traits::lacks_headers) && !has_embedded_suffix(entry.path));
    });
  }
  std::string note = format("comparing {} with {}: ", before.traits.kind, after.traits.kind);
  note +=
      embedded
          ? "only the files that a library embeds are compared, and not host code or version.info"
          : "only the vendor's files are compared";
  if (built || embedded) note += "; a RUNPATH is ignored";
  if (!has(notes, note)) notes.push_back(std::move(note));
}

// Of the entries that the other package has too, at the same size.
std::vector<Digest> digests_of(const Package& package, const Package& other) {
  std::vector<Digest> digests(package.entries.size());
  const auto is_needed = [&](size_t index) {
    const Entry& entry = package.entries[index];
    const Entry* const twin = find_entry(other.entries, entry.path);
    return !entry.problem.empty() || (twin != nullptr && twin->size == entry.size);
  };
  for_each_file(package.entries, {.step = "comparing", .wanted = is_needed},
                [&](const Visit& file) { digests[file.index] = digest_of(file.bytes); });
  return digests;
}

void compare_ops(const Package& before, const Package& after, const Strings& differing_paths,
                 Changes& ops) {
  const Inventory old_ops = Inventory::with_declared_ops(before);
  const Inventory new_ops = Inventory::with_declared_ops(after);
  std::set<std::string_view> touched;
  for (const std::string& path : differing_paths) {
    const Location location = locate(path);
    if (!location.op_folder.empty()) touched.insert(location.op_folder);
    if (location.role == Role::op_config || location.role == Role::kernel_source) {
      touched.insert(stem_of(path));
    }
  }
  const auto is_touched = [&](const Op& op) {
    return std::ranges::any_of(op.other_names,
                               [&](const std::string& name) { return touched.contains(name); });
  };
  for (const auto& [type, op] : old_ops.ops()) {
    const auto now = new_ops.ops().find(type);
    if (now == new_ops.ops().end()) {
      ops.removed.push_back(type);
    } else if (is_touched(op) || is_touched(now->second)) {
      ops.changed.push_back(type);
    }
  }
  for (const auto& [type, op] : new_ops.ops()) {
    if (!old_ops.ops().contains(type)) ops.added.push_back(type);
  }
}

void compare(const Package& before, const Package& after, Difference& difference) {
  const std::vector<Digest> old_digests = digests_of(before, after);
  const std::vector<Digest> new_digests = digests_of(after, before);
  Strings differing;
  const auto note = [&](Strings& list, const Package& package, const Entry& entry) {
    list.push_back(join_path(package.vendor, entry.path));
    differing.push_back(entry.path);
  };
  for (size_t index = 0; index < before.entries.size(); ++index) {
    const Entry& entry = before.entries[index];
    const Entry* const twin = find_entry(after.entries, entry.path);
    if (twin == nullptr) {
      note(difference.files.removed, before, entry);
      continue;
    }
    ++difference.compared;
    if (twin->size != entry.size ||
        old_digests[index] != new_digests[twin - after.entries.data()]) {
      note(difference.files.changed, after, entry);
    }
  }
  for (const Entry& entry : after.entries) {
    if (find_entry(before.entries, entry.path) == nullptr) {
      note(difference.files.added, after, entry);
    }
  }
  compare_ops(before, after, differing, difference.ops);
}

}  // namespace

Difference diff(const std::string& old_source, const std::string& new_source) {
  std::vector<Package> before = open_source(old_source);
  std::vector<Package> after = open_source(new_source);
  Difference difference;
  // A renamed vendor is one difference, and not a removal and an addition of every file.
  if (before.size() == 1 && after.size() == 1 && before[0].vendor != after[0].vendor) {
    difference.vendors.changed.push_back(format("{} -> {}", before[0].vendor, after[0].vendor));
    rename_vendor(before[0], after[0].vendor);
    rename_vendor(after[0], before[0].vendor);
  }
  for (Package& old_package : before) {
    const auto twin = std::ranges::find(after, old_package.vendor, &Package::vendor);
    if (twin == after.end()) {
      difference.vendors.removed.push_back(old_package.vendor);
      compare(old_package, {}, difference);
      continue;
    }
    make_comparable(old_package, *twin, difference.notes);
    compare(old_package, *twin, difference);
    after.erase(twin);
  }
  for (const Package& new_package : after) {
    difference.vendors.added.push_back(new_package.vendor);
    compare({}, new_package, difference);
  }
  return difference;
}

}  // namespace opkg
