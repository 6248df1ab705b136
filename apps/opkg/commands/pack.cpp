#include "pack/pack.h"

#include "base/path.h"
#include "presentation.h"
#include "values.h"

namespace opkg {
namespace {

Outcome run(const Arguments& arguments, Report& report) {
  PackOptions options{.selection = selection_value(arguments),
                      .registry_folder = without_final_slash(arguments.value("registry-file-path")),
                      .staging_base = without_final_slash(arguments.value("base-path")),
                      .depfile = arguments.value("depfile"),
                      .platform = platform_value(arguments),
                      .check = !arguments.has("no-check"),
                      .dry_run = arguments.has("dry-run")};
  options.output_folder = required_path(arguments, "output-path");
  if (options.registry_folder.empty()) options.registry_folder = options.output_folder;
  return written_outcome(pack(std::move(options), report), arguments);
}

}  // namespace

Command pack_command() {
  return {
      .name = "pack",
      .summary = "Embed a package in libopregistry.a, with its registry source and GE table",
      .operands = "SRC... -o DIR",
      .flags = {{"input-path", 'i', "SRC", "The source, as CANN's CMake passes it", true},
                {"output-path", 'o', "DIR", "The folder for the archive and the GE table", true},
                {"registry-file-path", 'r', "DIR",
                 "The folder for the registry source (default: -o)", true},
                {"base-path", 'c', "DIR", "Also copy the vendor tree to DIR/<vendor>", true},
                kKernelFolderFlag,
                kVendorFlag,
                kSocsFlag,
                kFrameworkFlag,
                kPlatformFlag,
                kExcludeFlag,
                kHostFromFlag,
                kNoCheckFlag,
                {"dry-run", '\0', "", "Check and sum up, but write nothing"},
                kDepfileFlag},
      .examples = {"opkg pack build_out -o out",
                   "opkg pack 910b.run 310p.run -o out -n acme -p aarch64"},
      .run = run};
}

}  // namespace opkg
