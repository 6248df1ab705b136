#include "cann/metadata.h"

#include "base/json_scan.h"

namespace opkg {
namespace {

void take_top_level(const JsonEvent& event, KernelJson& kernel) {
  const std::string_view key = event.keys[0];
  if (key == "supportInfo") kernel.has_support_info = true;
  if (key == "blockIdx.x" || key == "threadIdx.x") kernel.is_for_cuda = true;
  if (key == "threadNumber" || key == "objSha256") kernel.is_for_cpu = true;
  if (event.kind != JsonKind::string) return;
  if (key == "binFileName") kernel.bin_file_name = event.text;
  if (key == "binFileSuffix") kernel.bin_file_suffix = event.text;
  if (key == "sha256") kernel.sha256 = event.text;
  if (key == "objSha256") kernel.object_sha256 = event.text;
  if (key == "coreType") kernel.core_type = event.text;
  if (key == "kernelName") kernel.has_kernel_name = true;
  if (key == "filePath") kernel.has_file_path = true;
}

// `depth` is that of the item's own keys. simplifiedKey is a string, or a list of them.
void take_key(const JsonEvent& event, size_t depth, KernelList::Item& item) {
  if (event.kind == JsonKind::string && event.keys.size() > depth &&
      event.keys[depth] == "simplifiedKey") {
    item.keys += std::hash<std::string_view>()(event.text);
  }
}

// Entries that name no file earn one finding between them, so one of them is enough to keep.
void add_item(KernelList& list, KernelList::Item item) {
  const auto is_blank = [](const KernelList::Item& last) {
    return last.json.empty() && last.object.empty();
  };
  const size_t count = list.items.size();
  if (count >= 2 && is_blank(list.items[count - 1]) && is_blank(list.items[count - 2]))
    list.items.pop_back();
  list.items.push_back(std::move(item));
}

}  // namespace

KernelJson read_kernel_json(Bytes json) {
  KernelJson kernel;
  scan_json(json, [&](const JsonEvent& event) {
    if (event.keys.size() == 1) take_top_level(event, kernel);
    if (event.keys.size() < 2 || event.keys.size() > 3 || event.keys[0] != "supportInfo") return;
    if (event.is_string_at({"*", "staticKey"})) kernel.static_key = event.text;
    if (event.keys[1] != "simplifiedKey" || event.kind == JsonKind::null) return;
    kernel.has_simplified_key = true;
    if (event.kind == JsonKind::string) kernel.simplified_keys.emplace_back(event.text);
  });
  return kernel;
}

bool stands_for(size_t fingerprint, const Strings& keys) {
  size_t sum = 0;
  for (const std::string& key : keys) {
    const size_t alone = std::hash<std::string_view>()(key);
    if (alone == fingerprint) return true;
    sum += alone;
  }
  return sum == fingerprint;
}

KernelList read_op_config(Bytes json) {
  KernelList config;
  scan_json(json, [&](const JsonEvent& event) {
    if (event.keys.size() < 2 || event.keys[0] != "binList") return;
    if (event.keys.size() == 2) add_item(config, {});
    if (event.is_string_at({"*", "*", "binInfo", "jsonFilePath"})) {
      config.items.back().json = event.text;
    }
    take_key(event, 2, config.items.back());
  });
  return config;
}

KernelList read_summary(Bytes json) {
  KernelList summary;
  scan_json(json, [&](const JsonEvent& event) {
    if (event.keys.size() < 3 || event.keys[1] != "binaryList") return;
    if (event.keys.size() == 3) add_item(summary, {.op_type = event.keys[0]});
    if (event.is_string_at({"*", "*", "*", "binPath"})) summary.items.back().object = event.text;
    if (event.is_string_at({"*", "*", "*", "jsonPath"})) summary.items.back().json = event.text;
    take_key(event, 3, summary.items.back());
  });
  return summary;
}

OpsInfo read_ops_info(Bytes json) {
  OpsInfo info;
  scan_json(json, [&](const JsonEvent& event) {
    if (event.keys.empty() || event.keys[0].empty()) return;
    if (event.keys.size() == 1 && event.kind == JsonKind::object) {
      info.ops.push_back({.type = event.keys[0]});
    }
    if (event.is_string_at({"*", "opFile", "value"})) info.ops.back().file = event.text;
  });
  return info;
}

std::optional<int> core_type_number(std::string_view core_type, std::string_view soc) {
  if (core_type == "MIX") return 0;
  if (core_type == "AiCore") return 1;
  if (core_type == "VectorCore") return 2;
  if (core_type == "MIX_AICORE") return 3;
  if (core_type == "MIX_VECTOR_CORE" || core_type == "MIX_AIV") return 4;
  if (soc == "ascend310b") return -1;
  return std::nullopt;
}

std::string core_type_problem(std::string_view core_type) {
  return core_type.empty() ? "it has no coreType"
                           : format("its coreType \"{}\" is unknown", core_type);
}

}  // namespace opkg
