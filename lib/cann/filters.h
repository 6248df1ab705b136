#pragma once

#include "core/package.h"

// The steps between reading a package and writing one. Each records what it leaves out.
namespace opkg {

// What editors, build tools and file managers leave behind.
bool is_litter(std::string_view path);

// Why a library does not hold this file, or empty if it does.
std::string_view reason_not_embedded(const Entry& entry);

void drop_litter(Package& package);
void keep_embeddable(Package& package);
void exclude(Package& package, const Strings& globs);

// Refuses a SoC that the package does not have. An empty list keeps all.
void select_socs(Package& package, const Strings& socs);

// Also renames <vendor>_impl, which the runtime looks for under the vendor's name.
void rename_vendor(Package& package, const std::string& vendor);

// The graph engine ignores a vendor with no <vendor>_impl, and only a file can carry a folder.
void ensure_impl_folder(Package& package);
bool is_impl_placeholder(const Entry& entry);

// Clears the RUNPATH of a build tree's libraries, as installing them would.
void clear_runpaths(Package& package);

}  // namespace opkg
