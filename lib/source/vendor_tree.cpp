#include "source/vendor_tree.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "cann/installed_files.h"
#include "cann/layout.h"
#include "source/build_tree.h"
#include "source/kinds.h"
#include "source/outside_links.h"
#include "source/unshipped.h"

namespace opkg {
namespace {

void finish(Package& package) {
  package.skip_if([](const Entry& entry) {
    if (contains(entry.path, ".opkg-kept-")) return "set aside by an installer";
    return is_written_by_installer(entry) ? "written by the installer" : "";
  });
  package.settle();
  package.flatten_broken_links();
}

// If `folder` is <top>/packages/vendors/<vendor>, as in an unpacked installer, this gives <top>.
std::optional<std::string_view> installer_top(std::string_view folder) {
  const std::string_view top = parent_of(parent_of(parent_of(folder)));
  if (parent_of(folder) != join_path(top, kInstallerVendors)) return std::nullopt;
  return top;
}

// Gives each vendor of an unpacked installer the files that lie beside packages/. `folders` has the
// folder of each package. `files_beside` lists those files, given an installer's top folder and the
// paths of its vendors below the top.
void attach_installer_files(
    std::vector<Package>& packages, const Strings& folders,
    const std::function<Entries(std::string_view, const Strings&)>& files_beside) {
  std::map<std::string_view, std::vector<size_t>> installers;
  for (size_t index = 0; index < folders.size(); ++index) {
    if (const auto top = installer_top(folders[index])) installers[*top].push_back(index);
  }
  for (const auto& [top, indexes] : installers) {
    Strings places;
    for (const size_t index : indexes) places.emplace_back(path_below(folders[index], top));
    Entries beside = files_beside(top, places);
    std::erase_if(beside, [](const Entry& file) { return is_installers_own(file.path); });
    // Without a script to run there is no installer, and the other files are the user's.
    if (packages[indexes.front()].traits != kinds::kInstaller &&
        find_entry(beside, "install.sh") == nullptr) {
      continue;
    }
    limits.check_entries(packages[indexes.front()].source, beside.size() * indexes.size());
    for (Entry& file : beside) file.link_target.clear();
    for (const size_t index : indexes) packages[index].installer_files = beside;
  }
}

// What each vendor of an archive holds, by its folder.
using Roots = std::map<std::string, Scan, std::less<>>;

Roots::iterator outermost_root(Roots& roots, std::string_view path) {
  for (size_t end = 0;; end = path.find('/', end + 1)) {
    const auto root = roots.find(path.substr(0, end));
    if (root != roots.end() || end == std::string_view::npos) return root;
  }
}

// Moves each entry into `list` of the vendor that holds it, and makes its path relative to the
// vendor's folder. Returns the entries that no vendor holds.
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
    entry.path.erase(0, entry.path.size() - path_below(entry.path, root->first).size());
    Entries& own = root->second.*list;
    if (roots.size() == 1) own.reserve(entries.size());
    own.push_back(std::move(entry));
  }
  return rest;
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
  drop_private_files(package);
  finish(package);
  return package;
}

std::vector<Package> read_vendor_trees(const std::string& root, const ReadOptions& options) {
  const Strings folders = find_vendors_on_disk(root);
  std::vector<Package> packages;
  for (const std::string& folder : folders) {
    Package& package = packages.emplace_back(read_vendor_folder(join_path(root, folder), options));
    if (!folder.empty()) {
      package.watched.push_back(folder_of(package.source));
    } else if (entries_in(package.entries, impl_folder(package.vendor)).empty()) {
      // A link such as `latest` does not rename the vendor that it leads to.
      package.vendor = name_of(real_path(root));
    }
    withhold_from_compilers_copy(package, options);
    trace_links(package, package.entries, {package.source});
  }
  attach_installer_files(packages, folders, [&](std::string_view top, const Strings& vendors) {
    const std::string folder = join_path(root, top);
    if (!exists(join_path(folder, "install.sh"))) return Entries();
    return scan_folder(folder,
                       {.ignored = options.ignored, .pruned = {vendors.begin(), vendors.end()}})
        .files;
  });
  for (size_t index = 0; index < packages.size(); ++index) {
    Package& package = packages[index];
    const auto top = installer_top(folders[index]);
    if (!top || package.installer_files.empty()) continue;
    drop_private_files(package);
    std::erase_if(package.installer_files, [](const Entry& file) { return is_litter(file.path); });
    trace_links(package, package.installer_files, {join_path(root, *top)});
  }
  return packages;
}

std::vector<Package> vendors_in_archive(Scan contents, const Traits& traits,
                                        const std::string& source) {
  Roots roots;
  for (std::string& folder : find_vendors_among(contents.files, source)) roots[std::move(folder)];
  const Entries rest = distribute(std::move(contents.files), roots, &Scan::files);
  distribute(std::move(contents.empty_folders), roots, &Scan::empty_folders);

  Strings folders;
  std::vector<Package> packages;
  for (auto& [root, own] : roots) {
    Package package{.vendor = std::string(name_of(root)),
                    .traits = traits,
                    .source = source,
                    .entries = std::move(own.files),
                    .empty_folders = std::move(own.empty_folders),
                    .wheel_folder = root};
    if (root.empty()) package.vendor = vendor_named_by_impl(package.entries);
    finish(package);
    packages.push_back(std::move(package));
    folders.push_back(root);
  }
  attach_installer_files(packages, folders,
                         [&](std::string_view top, const Strings&) { return files_in(rest, top); });
  return packages;
}

}  // namespace opkg
