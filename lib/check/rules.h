#pragma once

#include <array>

#include "package/report.h"

// Everything opkg can find in a package. docs/findings.md describes each, and a test keeps the
// two in step.
namespace opkg::rules {

inline constexpr Rule kUnreadableFile{"unreadable-file", Severity::fatal,
                                      "the package would lack this file",
                                      "repair or remove it, or leave it out with --exclude"};
inline constexpr Rule kJsonInvalid{"json-invalid", Severity::fatal,
                                   "the runtime cannot read it, and drops what it describes",
                                   "build it again, or repair it"};
inline constexpr Rule kKernelMissing{"kernel-missing", Severity::fatal,
                                     "the op fails when this kernel is chosen",
                                     "build the kernel again, or remove its JSON and index again"};
inline constexpr Rule kKernelNotElf{"kernel-not-elf", Severity::fatal,
                                    "the device cannot load this kernel", "build the kernel again"};
inline constexpr Rule kKernelTruncated{"kernel-truncated", Severity::fatal,
                                       "the device cannot load this kernel",
                                       "build or copy the kernel again, and check for a full disk"};
inline constexpr Rule kConfigDangling{"config-dangling", Severity::fatal,
                                      "the op fails when this entry is chosen",
                                      "build the missing kernel, or run `opkg index` again"};
inline constexpr Rule kCoreTypeInvalid{
    "core-type-invalid", Severity::fatal, "the runtime cannot tell which core runs this kernel",
    "build the kernel again, or set coreType to AiCore, VectorCore, MIX, MIX_AICORE, "
    "MIX_VECTOR_CORE or MIX_AIV"};
inline constexpr Rule kOpTableInvalid{"op-table-invalid", Severity::fatal,
                                      "the op's table cannot be generated",
                                      "remove the stale config, and run `opkg index` again"};

inline constexpr Rule kKernelUnlisted{"kernel-unlisted", Severity::error,
                                      "the runtime never finds this kernel",
                                      "run `opkg index`, and move its files to config/<soc>/"};
inline constexpr Rule kSummaryMissing{"summary-missing", Severity::error,
                                      "aclnn calls find no kernel on this SoC",
                                      "run `opkg index` without --skip-binary-info-config"};
inline constexpr Rule kImplMissing{
    "impl-missing", Severity::error, "the graph engine ignores the whole vendor",
    "name the folder after the vendor; `opkg bundle` and `opkg pack` do so"};
inline constexpr Rule kOpsInfoMissing{"ops-info-missing", Severity::error,
                                      "the graph engine does not know the op on this SoC",
                                      "add the SoC to the op's definition, and build again"};
inline constexpr Rule kApiWithoutKernel{
    "api-without-kernel", Severity::error, "every call of this API fails for lack of a kernel",
    "build the op's kernels, and look in the build log for why they failed"};
inline constexpr Rule kKernelWrongSoc{"kernel-wrong-soc", Severity::error,
                                      "the device refuses the kernel, or computes wrong results",
                                      "build the kernel for the SoC of its folder"};
inline constexpr Rule kDuplicateKey{"duplicate-key", Severity::error,
                                    "only one of the two kernels is ever chosen",
                                    "remove the stale kernel, and run `opkg index` again"};
inline constexpr Rule kHostCpu{"host-cpu", Severity::error, "the runtime cannot load this library",
                               "build all host libraries for one CPU"};
inline constexpr Rule kHostLibraryBroken{"host-library-broken", Severity::error,
                                         "the runtime cannot load this library",
                                         "build or copy the library again"};
inline constexpr Rule kStaleRegistry{
    "stale-registry", Severity::error,
    "graphs run the old kernel while aclnn calls run the new one",
    "run `opkg pack` again and link again; see docs/migration.md for a lasting cure"};
inline constexpr Rule kRequiredMissing{"required-missing", Severity::error,
                                       "the op is not found on that SoC",
                                       "build it, or correct --soc and --op"};

inline constexpr Rule kSha256Mismatch{
    "sha256-mismatch", Severity::warning,
    "the kernel changed after its JSON was written, so the two may disagree",
    "build both again, or refresh the JSON with `opkg meta`"};
inline constexpr Rule kConfigStale{"config-stale", Severity::warning,
                                   "the runtime may choose the wrong kernel, or none",
                                   "run `opkg index` again"};
inline constexpr Rule kHostLibraryMissing{"host-library-missing", Severity::warning,
                                          "the installed ops cannot be called",
                                          "build the host libraries, and package them too"};
inline constexpr Rule kInstallScriptReplaced{"install-script-replaced", Severity::warning,
                                             "what else that script did is no longer done",
                                             "keep the vendor's name to keep the script"};
inline constexpr Rule kEntryUnknown{"entry-unknown", Severity::warning,
                                    "the runtime cannot find the function to launch",
                                    "leave out --kernel-name, or correct it"};
inline constexpr Rule kConfigName{"config-name", Severity::warning,
                                  "the runtime does not find the op's kernels",
                                  "rename the config and the op's folder"};
inline constexpr Rule kKernelWrongMachine{"kernel-wrong-machine", Severity::warning,
                                          "the device cannot run this object",
                                          "put the Ascend compiler's output here"};
inline constexpr Rule kKernelIncomplete{
    "kernel-incomplete", Severity::warning, "the runtime cannot load it from the per-op table",
    "run `opkg index` first, with kernels from CANN 8 or later"};
inline constexpr Rule kSidecarMissing{"sidecar-missing", Severity::error,
                                      "the runtime cannot launch a kernel without its JSON",
                                      "write one with `opkg meta`, or remove the file"};
inline constexpr Rule kOpWithoutKernel{
    "op-without-kernel", Severity::warning,
    "aclnn calls fail on this SoC, and graphs must compile the op on the device",
    "build its kernels for this SoC"};
inline constexpr Rule kOpMissingSoc{
    "op-missing-soc", Severity::warning, "the op is not found on this SoC",
    "add the SoC to the op's definition, or accept this with `opkg verify --allow`"};
inline constexpr Rule kOpFolderEmpty{"op-folder-empty", Severity::warning,
                                     "the op has no kernel on this SoC",
                                     "look in the build log for why its kernels failed"};
inline constexpr Rule kHostRunpath{
    "host-runpath", Severity::warning,
    "the loader searches the build's folders, or the current one, before the toolkit",
    "package the installed library; `opkg bundle` clears this for a build tree"};
inline constexpr Rule kPluginCpu{"plugin-cpu", Severity::warning,
                                 "models of this framework cannot be converted on that CPU",
                                 "build the plugin for that CPU, or leave it out with --exclude"};
inline constexpr Rule kHostCodeNotEmbedded{
    "host-code-not-embedded", Severity::warning, "without it the op has no tiling, shapes or API",
    "link the op's host code into the same library as the registry"};
inline constexpr Rule kPlatformForced{"platform-forced", Severity::warning,
                                      "the archive does not link for x86_64", "pass -p aarch64"};

inline constexpr std::array kAll = {
    &kUnreadableFile,     &kJsonInvalid,           &kKernelMissing,    &kKernelNotElf,
    &kKernelTruncated,    &kConfigDangling,        &kCoreTypeInvalid,  &kOpTableInvalid,
    &kKernelUnlisted,     &kSummaryMissing,        &kImplMissing,      &kOpsInfoMissing,
    &kApiWithoutKernel,   &kKernelWrongSoc,        &kDuplicateKey,     &kHostCpu,
    &kHostLibraryBroken,  &kStaleRegistry,         &kRequiredMissing,  &kSha256Mismatch,
    &kConfigName,         &kKernelWrongMachine,    &kKernelIncomplete, &kSidecarMissing,
    &kOpWithoutKernel,    &kOpMissingSoc,          &kOpFolderEmpty,    &kHostRunpath,
    &kPluginCpu,          &kHostCodeNotEmbedded,   &kPlatformForced,   &kConfigStale,
    &kHostLibraryMissing, &kInstallScriptReplaced, &kEntryUnknown,
};

// The same rule, for a place where it weighs more or less.
constexpr Rule with_severity(Rule rule, Severity severity) {
  rule.severity = severity;
  return rule;
}

}  // namespace opkg::rules
