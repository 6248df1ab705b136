#pragma once

#include <optional>
#include <string>

#include "base/text.h"

// How a vendor's folder is told from others, on disk and in an archive alike.
//
// A folder that has op_impl/, op_proto/, op_api/ or a plugin folder looks like a vendor's, which is
// enough where the user points. Source trees have such folders too, so a search must be sure: the
// folder lies in vendors/, or has an engine's folder in op_impl/, or a library in one of them.
namespace opkg {

bool is_vendor_folder(const std::string& folder);
bool is_surely_vendor_folder(const std::string& folder);

struct VendorMark {
  std::string_view folder;
  bool is_sure;
};

// The vendor's folder that a file's path shows to exist. A sure one wins, and else the outermost.
std::optional<VendorMark> vendor_marked_by(std::string_view path);

}  // namespace opkg
