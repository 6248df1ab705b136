#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/platform.h"
#include "package/entry.h"

namespace opkg {

// What differs between the sources of packages. Code outside lib/source asks these traits, and
// never which kind of source it has.
struct Traits {
  std::string_view kind;  // for reports only
  // The source is a build's work folder. The build's install step has yet to add folders, and to
  // clear the libraries' RUNPATHs.
  bool is_unfinished = false;
  // The source holds only the files that `pack` embeds, and so no host code.
  bool is_embedded = false;
  // CANN's own script embedded the files. It takes only five suffixes, and so leaves out headers.
  bool lacks_headers = false;
  // The source is a shared library that a program can load.
  bool is_loadable = false;
  // The source is a folder with kernels at any depth, and not a vendor's tree.
  bool is_loose = false;
  // The source is one or more host libraries that carry their own kernels, and no vendor's tree.
  bool launches_directly = false;

  bool operator==(const Traits&) const = default;
  bool is_vendor() const { return !is_loose && !launches_directly; }
  bool has_build_runpaths() const { return is_unfinished || is_embedded; }
};

// One vendor's files, whatever they were read from.
//
// CANN, the toolkit for Ascend NPUs, loads custom operators from one folder for each "vendor",
// which is a name that their author chooses. The folder holds compiled kernels, the JSON files that
// index them, and libraries for the host. A Package is that folder as a sorted list of paths, whose
// content is read on demand. Every reader gives packages, filters narrow or rename them, and every
// writer takes one.
struct Package {
  std::string vendor;
  Traits traits;
  std::string source;
  // Sorted by their unique paths, which start below the vendor's folder.
  Entries entries;

  // The CPU that an archive or library was made for.
  std::optional<Platform> platform;
  // The origins of the files that were left out, by reason.
  std::map<std::string, Strings> skipped;
  // Folders with nothing in them. Only `path` and `origin` are set.
  Entries empty_folders;
  // A sentence that names other possible packages in the source which were not read, or empty.
  std::string unread;
  // The folders in which a new file can change this package.
  Strings watched;
  // The other files that were read to find the entries, such as an archive or a build's cache.
  Strings consulted;
  // The files that lie beside `packages/` in an installer, such as its scripts.
  Entries installer_files;
  // If the source is a wheel: all its members, and the folder of this vendor among them.
  std::shared_ptr<const Entries> wheel_members;
  std::string wheel_folder;
  // A library may hold a second copy of a file, for the table of a single op. These are those
  // copies.
  Entries table_files;
  // The links on the disk that bring in files from outside the source, and where each leads.
  std::map<std::string, std::string, std::less<>> outside_links;
  // Why the source's build may lack kernels on purpose, or empty text.
  std::string partial_because;
  // What the reader found wrong with the source itself, as opposed to the content of its files.
  std::vector<Finding> findings;

  // Leaves out each entry for which `reason` returns some text. It runs on all cores.
  void skip_if(const std::function<std::string_view(const Entry&)>& reason);

  // Sorts the entries, and drops repeats of one file. Refuses two different files with one path.
  void settle();

  // Turns into plain files the links that would not lead to the same file in the package.
  void flatten_broken_links();
};

}  // namespace opkg
