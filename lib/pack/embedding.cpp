#include "pack/embedding.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/layout.h"
#include "codegen/depfile.h"

namespace opkg {
namespace {

const Rule kPlatformForced{"platform-forced", Severity::warning,
                           "the archive does not link for x86_64", "pass -p aarch64"};

// The names come first, because resolving a path asks the disk.
bool is_same_path(const std::string& first, const std::string& second) {
  return name_of(first) == name_of(second) && real_path(first) == real_path(second);
}

}  // namespace

Platform choose_platform(std::optional<Platform> requested, const Package& package,
                         Report& report) {
  constexpr const char* kArmOnlySoc = "ascend610lite";
  const Platform platform = requested.value_or(kHostPlatform);
  if (platform == Platform::aarch64) return platform;
  const std::set<std::string> socs = socs_of(package.entries);
  if (!socs.contains(kArmOnlySoc)) return platform;
  if (socs.size() > 1) {
    throw Error(package.source,
                format("{} needs an aarch64 archive, but the other SoCs are packed for x86_64",
                       kArmOnlySoc),
                "pass -p aarch64, or pack that SoC on its own");
  }
  report.add(kPlatformForced, {package.source},
             format("{} is always packed for aarch64, as CANN does", kArmOnlySoc));
  return Platform::aarch64;
}

std::vector<ManifestFile> plan_files(std::span<const Entry> entries, std::string_view folder) {
  std::vector<ManifestFile> files;
  files.reserve(entries.size());
  for (const Entry& entry : entries) {
    files.push_back({.path = std::string(path_below(entry.path, folder)),
                     .size = entry.size,
                     .writable = must_be_writable(entry.path),
                     .executable = entry.executable});
  }
  return files;
}

TableRow table_row(const ManifestFile& file) {
  return {file.path, content_symbol(file), file.size};
}

void refuse_overwriting_input(const std::string& output, const Package& package) {
  const auto stamp = find_stamp(output);
  if (!stamp) return;
  const auto is_output = [&](const std::string& path) { return is_same_path(path, output); };
  const bool is_entry = std::ranges::any_of(package.entries, [&](const Entry& entry) {
    return entry.is_on_disk() && entry.stamp.id == stamp->id;
  });
  if (is_entry || real_path(package.source) == real_path(output) ||
      std::ranges::any_of(package.watched, is_output)) {
    throw Error(output, "it is an input, and the output would replace it",
                "write to another place");
  }
}

void write_depfile(Outputs& outputs, const std::string& path, const Strings& products,
                   const Package& package) {
  if (path.empty()) return;
  refuse_overwriting_input(path, package);
  for (const std::string& product : products) {
    if (is_same_path(product, path)) {
      throw UsageError(path, "--depfile names one of the outputs");
    }
  }
  const std::string& target = products.front();
  // Folders are there so that an added or removed file is noticed.
  Strings dependencies = package.watched;
  // The build itself writes there, and Make would then never see the rule as done.
  if (has(Strings{real_path("."), real_path(folder_of(path)), real_path(folder_of(target))},
          real_path(package.source)) &&
      is_folder(package.source)) {
    std::erase(dependencies, package.source);
  }
  for (const Entry& entry : package.entries) {
    if (entry.is_on_disk()) dependencies.push_back(entry.origin);
  }
  const std::string here = absolute_path(".");
  for (std::string& dependency : dependencies) {
    if (!dependency.starts_with('/')) dependency = join_path(here, dependency);
  }
  outputs.text(path, render_depfile(target, std::move(dependencies)));
}

}  // namespace opkg
