#include "pack/bundle.h"

#include "presentation.h"
#include "values.h"

namespace opkg {
namespace {

constexpr Flag kOutputFlag{"output", 'o', "FILE", "The .run, .tar.gz or .tgz to write"};

Outcome run(const Arguments& arguments, Report& report) {
  return written_outcome(bundle({.selection = selection_value(arguments),
                                 .output = required_value(arguments, kOutputFlag),
                                 .check = !arguments.has(kNoCheckFlag)},
                                report),
                         arguments);
}

}  // namespace

Command bundle_command() {
  return {.name = "bundle",
          .summary = "Write a self-extracting installer, or its tar.gz",
          .operands = "SRC... -o FILE",
          .fewest_operands = 1,
          .flags = {kOutputFlag, kKernelFolderFlag, kVendorFlag, kSocsFlag, kFrameworkFlag,
                    kExcludeFlag, kHostFromFlag, kNoCheckFlag},
          .examples = {"opkg bundle build_out -o custom_opp.run",
                       "opkg bundle 910b.run 310p.run --host-from 910b.run -o all.run"},
          .run = run};
}

}  // namespace opkg
