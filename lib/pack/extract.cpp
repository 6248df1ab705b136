#include "pack/extract.h"

#include <atomic>

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/layout.h"
#include "elfembed/elf_file.h"
#include "output/outputs.h"
#include "output/tree_writer.h"
#include "package/pass.h"
#include "package/scan.h"

namespace opkg {
namespace {

// An earlier copy of a vendor may be replaced. A folder with anything else is the user's.
void require_replaceable(const std::string& target, const Package& package) {
  constexpr std::string_view kFix = "extract into another folder";
  if (!exists(target)) return;
  if (is_link(target) || !is_folder(target)) {
    throw Error(target, "it exists, and is a file or a link", kFix);
  }
  if (is_within(real_path(package.source), real_path(target))) {
    throw Error(target, "it holds the input, and extracting would replace it", kFix);
  }
  // An operator project has a framework/ too, with its plugins' sources.
  for (const std::string& name : subfolders(join_path(target, "framework"))) {
    if (name.ends_with("_plugin") && entries_in(package.entries, "framework/" + name).empty()) {
      throw Error(target, format("it holds framework/{}, which would be lost", name), kFix);
    }
  }
  for (const std::string& name : list_folder(target)) {
    if (is_one_of(name, {"op_impl", "op_proto", "op_api", "framework", kVersionFile}) ||
        find_entry(package.entries, name) != nullptr ||
        !entries_in(package.entries, name).empty()) {
      continue;
    }
    throw Error(target,
                format("it holds {}, which is no part of the package and would be lost", name),
                kFix);
  }
}

size_t count_others(const std::string& target, const Package& package) {
  if (!exists(target)) return 0;
  return std::ranges::count_if(
      scan_folder(target, {.as_input = false}).files,
      [&](const Entry& file) { return find_entry(package.entries, file.path) == nullptr; });
}

bool is_elf_kernel(const Package& package, const Entry& entry) {
  // What cannot be read may be a folder of kernels.
  if (!entry.problem.empty() && suffix_of(entry.path).empty()) return true;
  if (package.traits.is_loose) return suffix_of(entry.path) == ".o";
  return must_be_writable(entry.path);
}

}  // namespace

ExtractSummary extract(const std::vector<Package>& packages, const std::string& folder) {
  if (packages.front().traits.is_loose) {
    throw Error(packages.front().source, "it holds loose kernels, and no package to extract",
                "--section works on them");
  }
  Outputs outputs({folder});
  ExtractSummary summary;
  for (const Package& package : packages) {
    const std::string target = join_path(folder, package.vendor);
    if (has(summary.folders, target)) {
      throw Error(package.source, format("it holds two packages of the vendor {}", package.vendor));
    }
    require_replaceable(target, package);
    summary.removed += count_others(target, package);
    const TreeWriter writer(outputs.tree(target, folder), target, package.entries);
    for (const Entry& empty : package.empty_folders) writer.create_folder(empty.path);
    for_each_file(package.entries, {.step = "extracting"},
                  [&](const Visit& file) { writer.write(file.entry, file.bytes); });
    summary.folders.push_back(target);
    summary.files += package.entries.size();
    summary.bytes += total_size(package.entries);
  }
  outputs.commit();
  return summary;
}

ExtractSummary extract_section(const std::vector<Package>& packages, const std::string& folder,
                               const std::string& section) {
  const std::string ending = section.starts_with('.') ? section : "." + section;
  Outputs outputs({folder});
  ExtractSummary summary;
  std::atomic<uint64_t> bytes{0};
  for (const Package& package : packages) {
    const std::string target = join_path(folder, package.vendor);
    const auto is_wanted = [&](size_t index) {
      return is_elf_kernel(package, package.entries[index]);
    };
    for (size_t index = 0; index < package.entries.size(); ++index) {
      if (!is_wanted(index)) continue;
      outputs.create_folder(join_path(target, parent_of(package.entries[index].path)));
      ++summary.files;
    }
    for_each_file(
        package.entries, {.step = "extracting", .wanted = is_wanted}, [&](const Visit& file) {
          const auto content =
              parsing(file.entry.origin, [&] { return elf_section(file.bytes, section); });
          if (!content) throw Error(file.entry.origin, format("it has no section {}", section));
          outputs.text(join_path(target, file.entry.path) + ending, *content);
          bytes += content->size();
        });
    summary.folders.push_back(target);
  }
  if (summary.files == 0) {
    throw Error(packages.front().source, "it has no kernel to take a section from");
  }
  outputs.commit();
  summary.bytes = bytes;
  return summary;
}

}  // namespace opkg
