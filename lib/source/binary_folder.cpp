#include "source/binary_folder.h"

#include "base/disk.h"
#include "base/path.h"
#include "cann/layout.h"
#include "cann/names.h"
#include "source/filters.h"

namespace opkg {
namespace {

// Where a file of <k>/binary goes; with no path, why it is left out.
struct Destination {
  std::string path;
  std::string_view reason;
};

class BinaryLayout {
 public:
  BinaryLayout(const Entries& files, std::string sources, Entries generated_sources,
               const Strings& socs)
      : sources_(std::move(sources)),
        generated_sources_(std::move(generated_sources)),
        socs_(socs) {
    for (const Entry& file : files) {
      const std::string_view folder = parent_of(file.path);
      const bool is_object = suffix_of(file.path) == ".o";
      // An op may be called Bin, Gen or Src. Its folder then holds kernels directly.
      if (is_object && is_one_of(name_of(folder), {"bin", "gen", "src"}) &&
          has(config_stems(op_type_of(stem_of(file.path))), name_of(folder))) {
        op_folders_.emplace(folder);
      }
      if (is_object || name_of(folder) == "gen") {
        const std::string_view type = op_type_of(stem_of(file.path));
        if (!op_types_.contains(type)) op_types_.emplace(type);
      }
    }
  }

  Destination destination(const Entry& file) const {
    const std::string_view top = first_component(file.path);
    const std::string_view below = path_below(file.path, top);
    // What cannot be read may be a whole SoC, and must not vanish in silence.
    if (below.empty() && file.problem.empty()) return {.reason = "not part of a package"};
    if (top == "dynamic") return {join_path(sources_, below)};
    if (top == "config") return {join_path(kConfigFolder, below)};
    if (below.empty()) return {format("{}/{}/{}", kKernelFolder, top, top)};

    const std::string_view stage = first_component(below);
    if (!is_one_of(stage, {"bin", "gen", "src"}) || op_folders_.contains(join_path(top, stage))) {
      return {join_path(kKernelFolder, file.path)};
    }
    return old_layout_destination(file, top, stage, path_below(below, stage));
  }

  Entries take_generated_sources() { return std::move(generated_sources_); }

 private:
  Destination old_layout_destination(const Entry& file, std::string_view soc,
                                     std::string_view stage, std::string_view rest) const {
    if (stage == "gen") return {.reason = "litter"};
    if (stage == "bin") {
      const bool is_config = parent_of(rest).empty() && suffix_of(rest) == ".json";
      return {format("{}/{}/{}", is_config ? kConfigFolder : kKernelFolder, soc,
                     rest.empty() ? stage : rest)};
    }
    if (!socs_.empty() && !has(socs_, lower(soc))) return {.reason = "other SoCs"};
    if (parent_of(rest).empty() && is_renamed_copy(file)) return {.reason = "litter"};
    return {join_path(sources_, rest)};
  }

  // The build copies <op>.py to src/<OpType>.py for its own use.
  bool is_renamed_copy(const Entry& file) const {
    if (suffix_of(file.path) != ".py" || !file.problem.empty()) return false;
    const std::string_view stem = stem_of(file.path);
    return op_types_.contains(stem) ||
           std::ranges::any_of(generated_sources_, [&](const Entry& original) {
             return stem != stem_of(original.path) &&
                    loose_op_name(stem) == loose_op_name(stem_of(original.path)) &&
                    have_same_content(file, original);
           });
  }

  std::string sources_;
  Entries generated_sources_;
  const Strings& socs_;
  std::set<std::string, std::less<>> op_folders_;
  std::set<std::string, std::less<>> op_types_;
};

}  // namespace

Scan scan_for(Package& package, const std::string& folder, const ScanOptions& options) {
  if (!is_present(folder)) return {};
  Scan scan = scan_folder(folder, options);
  package.watched.insert(package.watched.end(), scan.folders.begin(), scan.folders.end());
  for (Entry& file : scan.files) file.link_target.clear();
  return scan;
}

void add_binary_folder(Package& package, const std::string& folder, const ReadOptions& options) {
  Scan scan =
      scan_for(package, folder,
               {.ignored = options.ignored, .pruned = {"library"}, .overlay = options.overlay});
  const std::string sources = impl_folder(package.vendor) + "/dynamic";

  // The old layout has no binary/dynamic, and keeps the Python half of the sources elsewhere.
  Entries generated;
  if (std::ranges::all_of(entries_in(scan.files, "dynamic"), is_litter, &Entry::path)) {
    generated = scan_for(package, join_path(folder_of(folder), "tbe/dynamic"),
                         {.ignored = options.ignored, .recursive = false})
                    .files;
    std::erase_if(generated, [](const Entry& file) {
      return suffix_of(file.path) != ".py" || is_litter(file.path);
    });
  }

  BinaryLayout layout(scan.files, sources, std::move(generated), options.socs);
  std::erase_if(scan.files, [&](Entry& file) {
    Destination destination =
        is_litter(file.path) ? Destination{.reason = "litter"} : layout.destination(file);
    file.path = std::move(destination.path);
    if (file.path.empty()) package.skipped[std::string(destination.reason)].push_back(file.origin);
    return file.path.empty();
  });
  for (Entry& empty : scan.empty_folders) {
    const std::string inside = layout.destination({.path = join_path(empty.path, "any.o")}).path;
    empty.path = parent_of(inside);
    if (!inside.empty() && !is_litter(inside)) package.empty_folders.push_back(std::move(empty));
  }
  for (Entry& file : layout.take_generated_sources()) {
    file.path = join_path(sources, file.path);
    scan.files.push_back(std::move(file));
  }

  // The kernels are the bulk, so the rest joins them and not the other way round.
  std::swap(package.entries, scan.files);
  std::ranges::move(scan.files, std::back_inserter(package.entries));
}

Entries add_ops_info(Package& package, const std::string& kernel_folder,
                     const ReadOptions& options) {
  Entries top_level;
  const std::string folder = join_path(kernel_folder, kOpInfoMarker);
  for (Entry& file : scan_for(package, folder, {.ignored = options.ignored}).files) {
    if (parent_of(file.path).empty() && file.problem.empty()) {
      top_level.push_back(std::move(file));
      continue;
    }
    file.path = join_path(kOpsInfoFolder, file.path);
    package.entries.push_back(std::move(file));
  }
  return top_level;
}

}  // namespace opkg
