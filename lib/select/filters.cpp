#include "select/filters.h"

#include <mutex>

#include "base/error.h"
#include "base/path.h"
#include "cann/layout.h"
#include "elfembed/shared_object.h"

namespace opkg {
namespace {

constexpr std::string_view kPlaceholder = "dynamic/__init__.py";

const Rule kExcludeUnused{"exclude-unused", Severity::warning,
                          "what it was meant to leave out may be in the package",
                          "compare it with the paths that opkg list --files shows"};

// Tests a glob against the path that a file was read from. The folders above the source are not
// part of the package, and must not match.
bool matches_origin(const std::string& written, const Entry& entry, const std::string& source) {
  // The user may write the glob as the shell completes it: from the current folder, or with "./".
  const bool starts_at_source = written != source && is_within(written, source);
  std::string glob(starts_at_source ? path_below(written, source) : written);
  if (glob.starts_with("./")) glob.erase(0, 2);
  if (is_within(entry.origin, source)) {
    return written == entry.origin || matches_glob(glob, path_below(entry.origin, source));
  }
  return matches_glob(glob, name_of(entry.origin)) ||
         (contains(written, "/") && is_within(entry.origin, written) &&
          !is_within(source, written));
}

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

void keep_embeddable(Package& package) {
  package.skip_if(reason_not_embedded);
  for (Entry& entry : package.entries) entry.link_target.clear();
}

void exclude(std::span<Package> packages, const Strings& globs, Report& report) {
  if (globs.empty()) return;
  std::mutex mutex;
  std::set<std::string> used;
  for (Package& package : packages) {
    skip_everywhere(package, [&](const Entry& entry, bool is_in_vendor) {
      const std::string path = is_in_vendor ? join_path(package.vendor, entry.path) : entry.path;
      bool is_excluded = false;
      for (const std::string& glob : globs) {
        if (!matches_glob(glob, path) && !matches_origin(glob, entry, package.source)) continue;
        const std::scoped_lock lock(mutex);
        used.insert(glob);
        is_excluded = true;
      }
      return is_excluded ? "excluded" : "";
    });
  }
  for (const std::string& glob : globs) {
    if (used.contains(glob)) continue;
    report.add(kExcludeUnused, {packages.front().source},
               format("--exclude \"{}\" matches none of its files", glob));
  }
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
