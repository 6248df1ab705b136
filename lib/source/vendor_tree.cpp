#include "source/vendor_tree.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/path.h"
#include "cann/layout.h"
#include "cann/packager_files.h"
#include "source/kinds.h"

namespace opkg {
namespace {

constexpr std::string_view kInstallerVendors = "packages/vendors";

void finish(Package& package) {
  package.skip_if([](const Entry& entry) {
    return is_written_by_installer(entry) ? "written by the installer" : "";
  });
  package.settle();
  package.flatten_broken_links();
}

Strings visible_subfolders(const std::string& folder) {
  Strings paths;
  for (const std::string& name : subfolders(folder)) {
    if (!name.starts_with('.')) paths.push_back(join_path(folder, name));
  }
  return paths;
}

Strings vendors_directly_in(const std::string& folder) {
  Strings paths = visible_subfolders(folder);
  std::erase_if(paths, [](const std::string& path) { return !is_vendor_folder(path); });
  return paths;
}

// Level by level, so that a folder which links lead to as well is visited once, by its shortest
// path. No vendor lies inside another.
Strings search_for_vendors(const std::string& root) {
  Strings found;
  const std::vector<FileId> start = ids_of({root});
  std::set<FileId> seen(start.begin(), start.end());
  for (Strings level = visible_subfolders(root); !level.empty();) {
    Strings next;
    for (const std::string& folder : level) {
      stop_if_interrupted();
      const auto stamp = find_stamp(folder);
      if (!stamp || !seen.insert(stamp->id).second) continue;
      limits.check_entries(root, seen.size());
      if (is_surely_vendor_folder(folder)) {
        found.push_back(folder);
      } else {
        append(next, visible_subfolders(folder));
      }
    }
    level = std::move(next);
  }
  std::ranges::sort(found);
  return found;
}

// Beside the vendors in a usual place, only those of another name in some vendors/ count. The
// rest are the toolkit's built-in set, or copies such as `pack` stages.
Strings vendors_below(const std::string& root) {
  Strings usual = vendors_directly_in(join_path(root, "vendors"));
  if (usual.empty()) usual = vendors_directly_in(root);
  Strings found = search_for_vendors(root);
  if (!found.empty()) std::erase_if(usual, std::not_fn(is_surely_vendor_folder));
  if (usual.empty()) return found;
  std::set<std::string_view> names;
  for (const std::string& folder : usual) names.insert(name_of(folder));
  std::erase_if(found, [&](const std::string& folder) {
    return name_of(parent_of(folder)) != "vendors" || names.contains(name_of(folder));
  });
  append(usual, std::move(found));
  return usual;
}

std::vector<Package> read_each(const Strings& folders, const ReadOptions& options) {
  std::vector<Package> packages;
  for (const std::string& folder : folders) {
    packages.push_back(read_vendor_folder(folder, options));
    packages.back().watched.push_back(folder_of(folder));
  }
  return packages;
}

// Without a script to run there is no installer, and the other files are the user's.
void attach_installer_files(Entries beside, std::span<Package> packages) {
  if (find_entry(beside, "install.sh") == nullptr) return;
  limits.check_entries(packages.front().source, beside.size() * packages.size());
  for (Entry& file : beside) file.link_target.clear();
  for (Package& package : packages) package.installer_files = beside;
}

Entries files_beside_vendors(const std::string& root, const std::vector<Package>& packages,
                             const ReadOptions& options) {
  if (!exists(join_path(root, "install.sh"))) return {};
  Strings vendors;
  for (const Package& package : packages) {
    vendors.push_back(join_path(kInstallerVendors, package.vendor));
  }
  return scan_folder(root, {.ignored = options.ignored, .pruned = vendors}).files;
}

using Roots = std::map<std::string, Scan, std::less<>>;

// The vendors' folders in an archive. One that is not surely a vendor's counts only at the top or
// right below it, as on disk, and only if there is no other.
Roots find_roots(const Entries& files) {
  Roots sure;
  Roots likely;
  std::optional<std::string_view> current;
  for (const Entry& file : files) {
    if (current && is_within(file.path, *current)) continue;
    const auto mark = vendor_marked_by(file.path);
    if (!mark || !(mark->is_sure || parent_of(mark->folder).empty())) continue;
    (mark->is_sure ? sure : likely).try_emplace(std::string(mark->folder));
    if (mark->is_sure) current = mark->folder;
  }
  return sure.empty() ? likely : sure;
}

Roots::iterator outermost_root(Roots& roots, std::string_view path) {
  for (size_t end = 0;; end = path.find('/', end + 1)) {
    const auto root = roots.find(path.substr(0, end));
    if (root != roots.end() || end == std::string_view::npos) return root;
  }
}

// Moves each entry to that `list` of the vendor that holds it, with its path now starting below
// the vendor's folder. Gives back the rest.
Entries distribute(Entries entries, Roots& roots, Entries Scan::* list) {
  Entries rest;
  auto root = roots.end();
  for (Entry& entry : entries) {
    if (root == roots.end() || !is_within(entry.path, root->first)) {
      root = outermost_root(roots, entry.path);
    }
    if (root == roots.end()) {
      rest.push_back(std::move(entry));
      continue;
    }
    entry.path = std::string(path_below(entry.path, root->first));
    Entries& own = root->second.*list;
    if (roots.size() == 1) own.reserve(entries.size());
    own.push_back(std::move(entry));
  }
  return rest;
}

// The folder that holds packages/vendors/<vendor>, if the vendor's folder lies so.
std::optional<std::string_view> installer_top(std::string_view root) {
  const std::string_view top = parent_of(parent_of(parent_of(root)));
  if (parent_of(root) != join_path(top, kInstallerVendors)) return std::nullopt;
  return top;
}

Entries files_in(const Entries& files, std::string_view folder) {
  const std::span<const Entry> inside = entries_in(files, folder);
  Entries copies(inside.begin(), inside.end());
  for (Entry& copy : copies) copy.path = std::string(path_below(copy.path, folder));
  return copies;
}

std::string vendor_named_by_impl(const Entries& entries) {
  for (const Entry& entry : entries) {
    if (locate(entry.path).role != Role::kernel_source) continue;
    const std::string_view folder = first_component(path_below(entry.path, kTbeFolder));
    if (const std::string_view name = folder.substr(0, folder.rfind('_')); is_word(name)) {
      return std::string(name);
    }
  }
  return std::string(kDefaultVendor);
}

}  // namespace

Package read_vendor_folder(const std::string& folder, const ReadOptions& options) {
  Scan scan = scan_folder(folder, {.ignored = options.ignored});
  const bool is_unnamed = is_one_of(name_of(folder), {"", ".", ".."});
  Package package{.vendor = std::string(name_of(is_unnamed ? real_path(folder) : folder)),
                  .traits = kinds::kVendorTree,
                  .source = folder,
                  .entries = std::move(scan.files),
                  .empty_folders = std::move(scan.empty_folders),
                  .watched = std::move(scan.folders)};
  finish(package);
  return package;
}

std::vector<Package> read_vendor_trees(const std::string& root, const ReadOptions& options) {
  std::vector<Package> packages =
      read_each(vendors_directly_in(join_path(root, kInstallerVendors)), options);
  if (!packages.empty()) {
    attach_installer_files(files_beside_vendors(root, packages, options), packages);
    return packages;
  }
  if (!is_vendor_folder(root)) return read_each(vendors_below(root), options);
  if (!is_surely_vendor_folder(root)) packages = read_each(search_for_vendors(root), options);
  if (!packages.empty()) return packages;

  Package& package = packages.emplace_back(read_vendor_folder(root, options));
  // A link such as `latest` does not rename the vendor that it leads to.
  if (entries_in(package.entries, impl_folder(package.vendor)).empty()) {
    package.vendor = name_of(real_path(root));
  }
  return packages;
}

std::vector<Package> vendors_in_archive(Scan contents, const Traits& traits,
                                        const std::string& source) {
  Roots roots = find_roots(contents.files);
  const Entries rest = distribute(std::move(contents.files), roots, &Scan::files);
  distribute(std::move(contents.empty_folders), roots, &Scan::empty_folders);
  std::erase_if(roots, [](const auto& root) { return root.second.files.empty(); });

  std::vector<Package> packages;
  // For each unpacked installer, where its packages start and end. Sorted, they are neighbours.
  std::map<std::string_view, std::pair<size_t, size_t>> installers;
  for (auto& [root, own] : roots) {
    if (const auto top = installer_top(root)) {
      installers.try_emplace(*top, packages.size(), 0).first->second.second = packages.size() + 1;
    }
    Package package{.vendor = std::string(name_of(root)),
                    .traits = traits,
                    .source = source,
                    .entries = std::move(own.files),
                    .empty_folders = std::move(own.empty_folders)};
    if (root.empty()) package.vendor = vendor_named_by_impl(package.entries);
    if (traits != kinds::kInstaller) {
      // macOS archives each file's attributes as one more file.
      package.skip_if(
          [](const Entry& entry) { return name_of(entry.path).starts_with("._") ? "litter" : ""; });
    }
    finish(package);
    packages.push_back(std::move(package));
  }
  for (const auto& [top, range] : installers) {
    attach_installer_files(files_in(rest, top),
                           std::span(packages).subspan(range.first, range.second - range.first));
  }
  return packages;
}

}  // namespace opkg
