#include "source/vendor_marks.h"

#include "base/disk.h"
#include "base/path.h"
#include "package/scan.h"

namespace opkg {
namespace {

// A project and its build tree have framework/ too, but with tf_plugin and the like inside.
bool marks_a_vendor(std::string_view first, std::string_view second) {
  return is_one_of(first, {"op_impl", "op_proto", "op_api"}) ||
         (first == "framework" && is_one_of(second, {"tensorflow", "caffe", "onnx", "custom"}));
}

// `custom` is the layout from before vendors/, which is found so that it can be refused.
bool is_engine_folder(std::string_view first, std::string_view second) {
  return first == "op_impl" && is_one_of(second, {"ai_core", "vector_core", "cpu", "custom"});
}

bool lies_in_vendors(std::string_view folder) { return name_of(parent_of(folder)) == "vendors"; }

bool is_library(const std::string_view path) { return suffix_of(path) == ".so"; }

// Those of a folder's subfolders that mark it as a vendor's.
Strings marks_in(const std::string& folder) {
  Strings marks;
  for (const std::string& first : subfolders(folder)) {
    if (marks_a_vendor(first, "")) marks.push_back(first);
    if (first != "framework") continue;
    for (const std::string& second : subfolders(join_path(folder, first))) {
      if (marks_a_vendor(first, second)) marks.push_back(join_path(first, second));
    }
  }
  return marks;
}

}  // namespace

bool is_vendor_folder(const std::string& folder) { return !marks_in(folder).empty(); }

bool is_surely_vendor_folder(const std::string& folder) {
  const Strings marks = marks_in(folder);
  const auto has_engine = [&](const std::string& mark) {
    return std::ranges::any_of(subfolders(join_path(folder, mark)), [&](const std::string& name) {
      return is_engine_folder(mark, name);
    });
  };
  const auto has_library = [&](const std::string& mark) {
    return std::ranges::any_of(scan_folder(join_path(folder, mark)).files, is_library,
                               &Entry::path);
  };
  return !marks.empty() && (lies_in_vendors(folder) || std::ranges::any_of(marks, has_engine) ||
                            std::ranges::any_of(marks, has_library));
}

std::optional<VendorMark> vendor_marked_by(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, "/");
  std::optional<VendorMark> found;
  for (size_t at = 0; at + 1 < parts.size() && parts[at] != "__MACOSX"; ++at) {
    if (!marks_a_vendor(parts[at], parts[at + 1])) continue;
    const std::string_view folder =
        path.substr(0, at == 0 ? 0 : parts[at].data() - path.data() - 1);
    if (lies_in_vendors(folder) || is_engine_folder(parts[at], parts[at + 1])) {
      return VendorMark{folder, true};
    }
    if (!found) found = {folder, is_library(path)};
  }
  return found;
}

}  // namespace opkg
