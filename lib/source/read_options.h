#pragma once

#include <string>
#include <vector>

#include "package/scan.h"

namespace opkg {

struct ReadOptions {
  // For a build tree. Each is worked out if it is empty.
  std::string kernel_folder;
  std::string framework_type;
  // The SoCs that will be kept; the sources of the others need not agree with theirs.
  Strings socs;
  // The job's own outputs, which may lie inside its input.
  std::vector<FileId> ignored;
  // What the job is about to change in a kernel folder.
  const Overlay* overlay = nullptr;
  // The job runs in the middle of a build, and needs only the files that a library embeds.
  bool is_for_embedding = false;
};

}  // namespace opkg
