#pragma once

#include "check/checker.h"

// The parts of PackageChecker, one file each.
namespace opkg {

// The rules that jobs report too.
extern const Rule kUnreadableFile;
extern const Rule kJsonInvalid;
extern const Rule kKernelUnlisted;
extern const Rule kOpFolderEmpty;
extern const Rule kCoreTypeInvalid;
extern const Rule kHostLibraryMissing;
extern const Rule kInstallScriptDamaged;

// check_checkout.cpp: what a checkout on Windows does to links and scripts.
void check_link_as_text(const PackageChecker& checker, const Entry& entry, Bytes bytes);
void check_install_scripts(const PackageChecker& checker);

// check_binaries.cpp: one ELF file at a time, then the host libraries together.
void check_kernel_elf(const PackageChecker& checker, const Entry& entry, Bytes bytes);
void check_host_library(const PackageChecker& checker, const Entry& entry, Bytes bytes);
void check_host_cpus(const PackageChecker& checker);

// check_lists.cpp: the configs and summaries against the kernels.
void check_kernel_lists(const PackageChecker& checker);

// check_kernels.cpp: kernels against their JSONs, each other, and their second copies.
void check_kernel_pairs(const PackageChecker& checker);
void check_kernel_keys(const PackageChecker& checker);
void check_table_copies(const PackageChecker& checker);

// check_coverage.cpp: whether the runtime finds each op on each SoC.
void check_coverage(const PackageChecker& checker);

}  // namespace opkg
