#pragma once

#include <array>

#include "package/report.h"

// What `opkg doctor` can find in a machine's set-up. docs/findings.md describes each.
namespace opkg::rules {

inline constexpr Rule kSearchPathMissing{"search-path-missing", Severity::error,
                                         "the runtime finds no ops there",
                                         "install the package there, or remove the entry"};
inline constexpr Rule kSearchPathLevel{"search-path-level", Severity::error,
                                       "the runtime finds no ops there",
                                       "name the vendor's own folder"};
inline constexpr Rule kVendorNotListed{"vendor-not-listed", Severity::error,
                                       "the runtime ignores this vendor",
                                       "add it to load_priority"};
inline constexpr Rule kConfigIniInvalid{"config-ini-invalid", Severity::error,
                                        "the runtime reads only that line, and misses the vendors",
                                        "make load_priority=a,b the first line"};
inline constexpr Rule kFolderUnreadable{"folder-unreadable", Severity::error,
                                        "the runtime skips what it cannot read",
                                        "install with --install-for-all, or run as its owner"};
inline constexpr Rule kCompilerUnsupported{
    "compiler-unsupported", Severity::error, "the runtime skips this vendor",
    "build the package with this toolkit, or use a toolkit that accepts it"};
inline constexpr Rule kToolkitMissing{"toolkit-missing", Severity::error, "no op can run",
                                      "source the set_env.sh of an installed toolkit"};
inline constexpr Rule kOpNotFound{
    "op-not-found", Severity::error, "models that use the op fail",
    "install its package, and source its bin/set_env.bash if it has one"};
inline constexpr Rule kVendorNotInstalled{"vendor-not-installed", Severity::warning,
                                          "that vendor's ops are not found",
                                          "install it, or remove it from load_priority"};
inline constexpr Rule kOppPathUnset{
    "opp-path-unset", Severity::warning,
    "a program started from this shell may not find the vendors under it",
    "source the toolkit's set_env.sh"};
inline constexpr Rule kOpShadowed{
    "op-shadowed", Severity::warning,
    "the first vendor's API, and its kernels for each SoC that it has, hide the later one's",
    "put the vendor that you want first, or unite them with `opkg bundle`"};
inline constexpr Rule kLibraryPathMissing{"library-path-missing", Severity::warning,
                                          "programs linked with libcust_opapi.so do not start",
                                          "add it to LD_LIBRARY_PATH"};

inline constexpr std::array kAllOfInstalls = {
    &kSearchPathMissing,  &kSearchPathLevel,     &kVendorNotListed, &kConfigIniInvalid,
    &kFolderUnreadable,   &kCompilerUnsupported, &kToolkitMissing,  &kOpNotFound,
    &kVendorNotInstalled, &kOpShadowed,          &kOppPathUnset,    &kLibraryPathMissing};

}  // namespace opkg::rules
