#include "host/built_ins.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/path.h"
#include "cann/api_header.h"
#include "cann/declarations.h"
#include "cann/layout.h"
#include "elfembed/dynamic_library.h"
#include "package/scan.h"

namespace opkg {

std::map<std::string, Strings> built_in_ops(const std::string& opp_folder,
                                            const std::set<std::string>& socs) {
  std::map<std::string, Strings> ops;
  const std::string folder = format("{}/built-in/{}", opp_folder, kOpsInfoFolder);
  for (const std::string& soc : subfolders(folder)) {
    if (!socs.empty() && !socs.contains(soc)) continue;
    for (const Entry& file : scan_folder(join_path(folder, soc)).files) {
      if (suffix_of(file.path) != ".json") continue;
      const OpsInfo info = parsing(file.origin, [&] { return read_ops_info(read_entry(file)); });
      for (const Declaration& op : info.ops) {
        if (!has(ops[op.type], soc)) ops[op.type].push_back(soc);
      }
    }
  }
  return ops;
}

std::map<std::string, std::string> built_in_apis(const Toolkit& toolkit) {
  std::map<std::string, std::string> apis;
  for (const std::string& name :
       is_folder(toolkit.library_folder) ? list_folder(toolkit.library_folder) : Strings()) {
    const std::string path = join_path(toolkit.library_folder, name);
    if (!name.starts_with("libopapi") || !name.ends_with(".so") || !is_file(path)) continue;
    for (const std::string& symbol : open_dynamic_library(path).exports) {
      if (symbol.starts_with("aclnn")) apis.emplace(symbol, path);
    }
  }
  // The libraries come with a package of kernels, which a machine that only builds may lack.
  const std::string headers = join_path(toolkit.include_folder, "aclnnop");
  if (!apis.empty() || !is_folder(headers)) return apis;
  for (const Entry& file : scan_folder(headers).files) {
    if (suffix_of(file.path) != ".h" || !file.problem.empty()) continue;
    for (const Prototype& function : read_api_header(read_entry(file)).functions)
      apis.emplace(function.name, file.origin);
  }
  return apis;
}

}  // namespace opkg
