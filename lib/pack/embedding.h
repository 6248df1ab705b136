#pragma once

#include <optional>
#include <span>

#include "codegen/tables.h"
#include "elfembed/manifest.h"
#include "output/outputs.h"
#include "package/package.h"

// What `pack` and `kernels` share.
namespace opkg {

// The requested CPU or this machine's, unless the package's SoC allows only one.
Platform choose_platform(std::optional<Platform> requested, const Package& package, Report& report);

// The archive's files, with paths that start below `folder`.
std::vector<ManifestFile> plan_files(std::span<const Entry> entries, std::string_view folder);

TableRow table_row(const ManifestFile& file);

// Refuses an output that would replace one of the package's own sources.
void refuse_overwriting_input(const std::string& output, const Package& package);

// The first product is the rule's target. Does nothing for an empty `path`.
void write_depfile(Outputs& outputs, const std::string& path, const Strings& products,
                   const Package& package);

}  // namespace opkg
