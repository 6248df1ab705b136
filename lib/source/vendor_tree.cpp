#include "source/vendor_tree.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/layout.h"
#include "cann/packager_files.h"
#include "source/binary_folder.h"
#include "source/kinds.h"

namespace opkg {
namespace {

constexpr std::string_view kInstallerVendors = "packages/vendors";

// A project and its build tree have framework/ too, but with tf_plugin and the like inside.
bool marks_a_vendor(std::string_view first, std::string_view second) {
  return is_one_of(first, {"op_impl", "op_proto", "op_api"}) ||
         (first == "framework" && is_one_of(second, {"tensorflow", "caffe", "onnx", "custom"}));
}

void finish(Package& package) {
  package.skip_if([](const Entry& entry) {
    return is_written_by_installer(entry) ? "written by the installer" : "";
  });
  package.settle();
  package.flatten_broken_links();
}

std::vector<Package> read_vendors_folder(const std::string& folder, const ReadOptions& options) {
  Strings names = subfolders(folder);
  std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
  std::vector<Package> packages;
  for (const std::string& name : names) {
    if (!is_vendor_folder(join_path(folder, name))) continue;
    packages.push_back(read_vendor_folder(join_path(folder, name), options));
    packages.back().watched.push_back(folder);
  }
  return packages;
}

// Without a script to run there is no installer, and the other files are the user's.
void attach_installer_files(Entries beside, std::vector<Package>& packages) {
  if (find_entry(beside, "install.sh") == nullptr) return;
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

// The folder of the vendor that this path shows to exist.
std::optional<std::string> vendor_marked_by(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, "/");
  for (size_t at = 0; at + 1 < parts.size() && parts[at] != "__MACOSX"; ++at) {
    if (marks_a_vendor(parts[at], parts[at + 1])) return join(std::span(parts).first(at), "/");
  }
  return std::nullopt;
}

// Moves out the entries in `folder`, with their paths now starting below it.
Entries take_from(Entries& entries, std::string_view folder) {
  const auto taken = std::ranges::stable_partition(
      entries, [&](const Entry& entry) { return !is_within(entry.path, folder); });
  Entries inside;
  if (taken.begin() == entries.begin()) {
    inside.swap(entries);
  } else {
    inside.assign(std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end()));
    entries.erase(taken.begin(), taken.end());
  }
  for (Entry& entry : inside) entry.path = std::string(path_below(entry.path, folder));
  return inside;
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

bool is_vendor_folder(const std::string& folder) {
  for (const std::string& first : subfolders(folder)) {
    if (marks_a_vendor(first, "")) return true;
    if (first != "framework") continue;
    for (const std::string& second : subfolders(join_path(folder, first))) {
      if (marks_a_vendor(first, second)) return true;
    }
  }
  return false;
}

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
  std::vector<Package> packages = read_vendors_folder(join_path(root, kInstallerVendors), options);
  if (!packages.empty()) {
    attach_installer_files(files_beside_vendors(root, packages, options), packages);
    return packages;
  }
  if (is_vendor_folder(root)) {
    packages.push_back(read_vendor_folder(root, options));
    // A link such as `latest` does not rename the vendor that it leads to.
    Package& package = packages.back();
    if (entries_in(package.entries, impl_folder(package.vendor)).empty()) {
      package.vendor = name_of(real_path(root));
    }
    return packages;
  }
  packages = read_vendors_folder(join_path(root, "vendors"), options);
  return packages.empty() ? read_vendors_folder(root, options) : std::move(packages);
}

std::vector<Package> vendors_in_archive(Scan contents, const Traits& traits,
                                        const std::string& source) {
  std::set<std::string> roots;
  for (const Entry& file : contents.files) {
    // A build tree holds stale copies of its package, which must not pass for it.
    if (contains(file.path, kOpInfoMarker)) {
      throw Error(source, "it holds a build tree, and not a package", "unpack it first");
    }
    if (!roots.empty() && is_within(file.path, *roots.rbegin())) continue;
    if (const auto root = vendor_marked_by(file.path)) roots.insert(*root);
  }

  std::vector<Package> packages;
  std::optional<std::string> installer_root;
  for (const std::string& root : roots) {
    Package package{.vendor = std::string(name_of(root)),
                    .traits = traits,
                    .source = source,
                    .entries = take_from(contents.files, root),
                    .empty_folders = take_from(contents.empty_folders, root)};
    if (package.entries.empty()) continue;
    if (root.empty()) package.vendor = vendor_named_by_impl(package.entries);
    const std::string_view top = parent_of(parent_of(parent_of(root)));
    if (parent_of(root) == join_path(top, kInstallerVendors)) installer_root = top;
    if (traits == kinds::kTar) {
      // The tar of macOS stores each file's attributes as one more file.
      package.skip_if(
          [](const Entry& entry) { return name_of(entry.path).starts_with("._") ? "litter" : ""; });
    }
    finish(package);
    packages.push_back(std::move(package));
  }

  if (installer_root) attach_installer_files(take_from(contents.files, *installer_root), packages);
  return packages;
}

}  // namespace opkg
