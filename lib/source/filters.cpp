#include "source/filters.h"

#include "base/error.h"
#include "base/path.h"
#include "cann/layout.h"
#include "elfembed/shared_object.h"

namespace opkg {
namespace {

constexpr std::string_view kPlaceholder = "dynamic/__init__.py";

Strings lower_socs_of(const Package& package) {
  Strings socs;
  for (const std::string& soc : socs_of(package.entries)) socs.push_back(lower(soc));
  return socs;
}

void require_socs(const std::string& source, const Strings& socs, Strings present) {
  sort_unique(present);
  for (const std::string& soc : socs) {
    if (std::ranges::binary_search(present, soc)) continue;
    const std::string guess = closest_word(soc, present);
    throw Error(source,
                format("it has no SoC \"{}\"; it has {}", soc,
                       present.empty() ? "none" : join(present, ", ")),
                guess.empty() ? "" : format("did you mean {}?", guess));
  }
}

void keep_socs(Package& package, const Strings& socs) {
  const std::set<std::string> wanted(socs.begin(), socs.end());
  const auto is_other = [&](std::string_view path) {
    const std::string_view soc = locate(path).soc;
    return !soc.empty() && !wanted.contains(lower(soc));
  };
  package.skip_if([&](const Entry& entry) { return is_other(entry.path) ? "other SoCs" : ""; });
  std::erase_if(package.empty_folders, [&](const Entry& folder) { return is_other(folder.path); });
  package.flatten_broken_links();
}

}  // namespace

void drop_litter(Package& package) {
  package.skip_if([](const Entry& entry) { return is_litter(entry.path) ? "litter" : ""; });
  std::erase_if(package.empty_folders, [](const Entry& folder) { return is_litter(folder.path); });
}

void keep_embeddable(Package& package) {
  package.skip_if(reason_not_embedded);
  for (Entry& entry : package.entries) entry.link_target.clear();
}

std::set<std::string> exclude(Package& package, const Strings& globs) {
  std::set<std::string> used;
  if (globs.empty()) return used;
  const auto is_excluded = [&](const Entry& entry) {
    // The folders above the source are no part of the package, and must not match.
    const std::string_view origin = is_within(entry.origin, package.source)
                                        ? path_below(entry.origin, package.source)
                                        : name_of(entry.origin);
    return 0 < std::ranges::count_if(globs, [&](const std::string& written) {
             // It may be written as the shell completes it: from the current folder, or with "./".
             const bool starts_at_source =
                 written != package.source && is_within(written, package.source);
             std::string glob(starts_at_source ? path_below(written, package.source) : written);
             if (glob.starts_with("./")) glob.erase(0, 2);
             const bool matches = matches_glob(written, join_path(package.vendor, entry.path)) ||
                                  matches_glob(glob, origin) || written == entry.origin;
             if (matches) used.insert(written);
             return matches;
           });
  };
  package.skip_if([&](const Entry& entry) { return is_excluded(entry) ? "excluded" : ""; });
  std::erase_if(package.empty_folders, is_excluded);
  package.flatten_broken_links();
  return used;
}

void select_socs(Package& package, const Strings& socs) {
  if (socs.empty()) return;
  require_socs(package.source, socs, lower_socs_of(package));
  keep_socs(package, socs);
}

void select_socs(std::vector<Package>& packages, const Strings& socs) {
  if (socs.empty() || packages.empty()) return;
  Strings present;
  for (const Package& package : packages) append(present, lower_socs_of(package));
  require_socs(packages.front().source, socs, std::move(present));
  std::erase_if(packages, [&](const Package& package) {
    const Strings own = lower_socs_of(package);
    return !own.empty() && std::ranges::find_first_of(own, socs) == own.end();
  });
  for (Package& package : packages) keep_socs(package, socs);
}

void rename_vendor(Package& package, const std::string& vendor) {
  std::set<std::string> folders;
  for (const Entry& entry : entries_in(package.entries, kTbeFolder)) {
    const std::string_view name = first_component(path_below(entry.path, kTbeFolder));
    if (name.ends_with("_impl")) folders.insert(join_path(kTbeFolder, name));
  }
  // A vendor's folder that was renamed by hand still holds the old name.
  const std::string from = folders.size() == 1 ? *folders.begin() : impl_folder(package.vendor);
  const std::string to = impl_folder(vendor);
  package.vendor = vendor;
  if (from == to) return;
  for (Entry& entry : package.entries) {
    if (is_within(entry.path, from)) entry.path = join_path(to, path_below(entry.path, from));
  }
  package.settle();
  package.flatten_broken_links();
}

void ensure_impl_folder(Package& package) {
  const std::string folder = impl_folder(package.vendor);
  if (entries_in(package.entries, kTbeFolder).empty() ||
      !entries_in(package.entries, folder).empty()) {
    return;
  }
  package.entries.push_back(generated_entry(join_path(folder, kPlaceholder), ""));
  package.settle();
}

bool is_impl_placeholder(const Entry& entry) {
  return entry.size == 0 && entry.path.ends_with(format("_impl/{}", kPlaceholder));
}

void clear_runpaths(Package& package) {
  for (Entry& entry : package.entries) {
    const Role role = locate(entry.path).role;
    if (role == Role::host_library || role == Role::plugin) {
      entry.patch = SharedObject::clear_runpath;
    }
  }
}

}  // namespace opkg
