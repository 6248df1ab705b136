#pragma once

#include <string>

#include "base/text.h"

// What a bare kernel file says about itself.
namespace opkg {

// The ELF machine number of an Ascend core.
inline constexpr uint16_t kAscendMachine = 0x1029;

enum class KernelTarget : uint8_t { ascend, cuda, cpu };

std::string_view target_name(KernelTarget target);

struct KernelFile {
  KernelTarget target;
  Strings entries;  // the functions that could be launched

  bool can_launch(std::string_view kernel_name) const;
};

// Tells the target by content. Raises a FormatError for anything but a whole kernel.
KernelFile examine_kernel(Bytes bytes);

// The kernelName for a file called `name`. `recorded` is the one in an existing sidecar, or
// empty. Raises a FormatError if the entries leave it open.
std::string choose_kernel_name(const KernelFile& kernel, std::string_view name,
                               std::string_view recorded);

}  // namespace opkg
