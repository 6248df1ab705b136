#pragma once

#include <set>
#include <string>
#include <vector>

#include "package/entry.h"

namespace opkg {

// How the name of each of opkg's temporary files starts. No scan takes one for an input.
inline constexpr std::string_view kTemporaryPrefix = ".opkg-tmp-";

// Changes that are planned but not yet made. Each path is spelled as a scan would meet it.
struct Overlay {
  Entries written;  // by their `origin`
  Strings removed;
};

struct ScanOptions {
  // The job's own outputs, which may lie inside its input.
  std::vector<FileId> ignored;
  // Paths below the root to pass over.
  std::set<std::string> pruned;
  bool recursive = true;
  // When false, a link is an entry with a problem, and opkg's private files are listed too.
  bool as_input = true;
  // If set, the scan shows the folder as it will be after these changes.
  const Overlay* overlay = nullptr;
};

struct Scan {
  Entries files;  // sorted; paths start below the root
  Entries empty_folders;
  Strings folders;  // each one that was read, the root included
};

// Lists a folder, a large one on all cores, following links. It reads no file, and what is wrong
// with one becomes that entry's `problem`.
Scan scan_folder(const std::string& root, const ScanOptions& options = {});

// The entry for one file on disk.
Entry disk_entry(std::string origin, std::string path);

}  // namespace opkg
