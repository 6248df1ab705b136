#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/platform.h"
#include "package/entry.h"

namespace opkg {

enum class SourceKind : uint8_t {
  build_tree,
  vendor_tree,
  installer,
  tar,
  archive,
  cann_archive,
  library,
  loose_kernels,
};

// As JSON shows it.
std::string_view kind_name(SourceKind kind);

// True for the kinds that hold only what `pack` embeds.
bool is_embedded(SourceKind kind);

// One vendor's files, whatever they were read from.
struct Package {
  std::string vendor;
  SourceKind kind = SourceKind::vendor_tree;
  std::string source;
  // Sorted by their unique paths, which start below the vendor's folder.
  Entries entries;

  // The CPU that an archive or library was made for.
  std::optional<Platform> platform;
  // The origins of the files that were left out, by reason.
  std::map<std::string, Strings> skipped;
  // Folders with nothing in them. Only `path` and `origin` are set.
  Entries empty_folders;
  // The folders and files on disk whose change can change this package, beyond its entries.
  Strings watched;
  // What lies beside `packages/` in an installer.
  Entries installer_files;
  // A library's second copies of its files: those that its per-op tables refer to.
  Entries table_files;

  // Leaves out each entry for which `reason` returns some text.
  void skip_if(const std::function<std::string_view(const Entry&)>& reason);

  // Sorts the entries and joins equal ones. Refuses two that want one path.
  void settle();

  // Turns into plain files the links whose target is not in the package.
  void flatten_broken_links();
};

}  // namespace opkg
