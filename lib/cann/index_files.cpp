#include "cann/index_files.h"

#include <map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cann/keys.h"

namespace opkg {
namespace {

constexpr size_t kIndent = 2;

void copy_unless_null(const Json& from, std::initializer_list<std::string_view> keys, Json& to) {
  for (const std::string_view key : keys) to.set_unless_null(key, from[key]);
}

const Json& require(const Json& parent, std::string_view key, JsonKind kind) {
  const Json& value = parent[key];
  if (value.kind() == kind) return value;
  const char* const expected = kind == JsonKind::object ? "an object" : "a list";
  throw FormatError(
      format("its {} is not {}", key, kind == JsonKind::string ? "a string" : expected));
}

Json translated(const Json& mode,
                std::initializer_list<std::pair<std::string_view, std::string_view>> names) {
  for (const auto& [from, to] : names) {
    if (mode.string() == from) return to;
  }
  return mode;
}

Json tensor_params(const Json& tensor) {
  Json params = Json::object();
  copy_unless_null(tensor, {"name", "index", "paramType"}, params);
  params.set_unless_null("dtypeMode",
                         translated(tensor["dtype_match_mode"], {{"DtypeByte", "bit"}}));
  params.set_unless_null("formatMode", translated(tensor["format_match_mode"],
                                                  {{"FormatDefault", "nd_agnostic"},
                                                   {"FormatAgnostic", "static_nd_agnostic"},
                                                   {"FormatFixed", "normal"}}));
  return params;
}

void require_lists_for_header(const Json& support) {
  for (const std::string_view key : {"inputs", "outputs", "attrs"}) {
    if (support[key].is_null()) continue;
    for (const auto& [no_key, item] : require(support, key, JsonKind::array).members()) {
      if (key != "attrs" && item.kind() == JsonKind::array && item.members().empty()) {
        throw FormatError("it has an empty list of tensors");
      }
    }
  }
}

Json tensor_list_params(const Json& tensors) {
  if (tensors.is_null()) return {};
  Json list = Json::array();
  for (const auto& [key, tensor] : tensors.members()) {
    if (tensor.kind() == JsonKind::object) list.push(tensor_params(tensor));
    if (tensor.kind() == JsonKind::array) {
      list.push(Json::array()).push(tensor_params(tensor.members().front().value));
    }
  }
  return list;
}

// A kernel's name may be anything, so its keys say which op it belongs to.
std::string_view first_key(const Json& support) {
  const Json& keys = support["simplifiedKey"];
  return keys.members().empty() ? keys.string() : keys.members().front().value.string();
}

// What the summary says of an op comes from its first kernel, whose config entry repeats all that
// is needed of its supportInfo.
Json summary_header(const IndexedKernel& first) {
  const Json support = Json::parse(first.config_entry);
  Json params = Json::object();
  params.set("inputs", tensor_list_params(support["inputs"]));
  params.set("outputs", tensor_list_params(support["outputs"]));
  if (first.lists_attributes) {
    Json& attributes = params.set("attrs", Json::array());
    for (const auto& [key, attribute] : support["attrs"].members()) {
      if (!attribute.is_null()) {
        copy_unless_null(attribute, {"name", "mode"}, attributes.push(Json::object()));
      }
    }
  }
  Json header = Json::object({{"dynamicRankSupport", true}});
  copy_unless_null(support, {"simplifiedKeyMode", "optionalInputMode", "optionalOutputMode"},
                   header);
  header.set("params", std::move(params));
  return header;
}

Json summary_entry(const Json& kernel, const std::string& stem, int core_type) {
  Json entry = Json::object({{"coreType", core_type}});
  entry.set("simplifiedKey", kernel["supportInfo"]["simplifiedKey"]);
  if (core_type == 0 && kernel["taskRation"].string() == "tilingKey") {
    entry.set("multiKernelType", 1);
  }
  entry.set("binPath", stem + std::string(kernel["binFileSuffix"].string()));
  entry.set("jsonPath", stem + ".json");
  return entry;
}

Json config_entry(const Json& support, const std::string& json_file) {
  Json entry = Json::object();
  copy_unless_null(
      support, {"implMode", "int64Mode", "simplifiedKeyMode", "simplifiedKey", "dynamicParamMode"},
      entry);
  for (const char* const key : {"staticKey", "inputs", "outputs"}) {
    entry.set(key, Json::dumped(support[key].dump(kIndent, 3)));
  }
  if (support["attrs"].is_truthy()) entry.set("attrs", support["attrs"]);
  copy_unless_null(support, {"opMode", "optionalInputMode", "deterministic", "optionalOutputMode"},
                   entry);
  entry.set("binInfo", Json::object({{"jsonFilePath", json_file}}));
  return entry;
}

}  // namespace

bool is_kernel_json(const Json& json) {
  return json.find("binFileName") != nullptr && json.find("supportInfo") != nullptr;
}

IndexedKernel index_kernel(const Json& kernel, std::string_view soc, std::string_view json_path,
                           int core_type, bool for_summary) {
  const Json& support = require(kernel, "supportInfo", JsonKind::object);
  const std::string_view name = require(kernel, "binFileName", JsonKind::string).string();
  require(kernel, "binFileSuffix", JsonKind::string);

  IndexedKernel indexed{.op_folder = std::string(name_of(parent_of(json_path))),
                        .op_type = std::string(op_type_in_key(first_key(support)))};
  const std::string folder = join_path(soc, indexed.op_folder);
  indexed.config_entry =
      config_entry(support, join_path(folder, name_of(json_path))).dump(kIndent, 2);
  if (for_summary && !indexed.op_type.empty()) {
    require_lists_for_header(support);
    indexed.summary_entry =
        summary_entry(kernel, join_path(folder, name), core_type).dump(kIndent, 3);
    indexed.lists_attributes = !support["attrs"].is_null();
  }
  return indexed;
}

std::string render_op_config(const std::vector<const IndexedKernel*>& kernels) {
  Json config = Json::object();
  Json& list = config.set("binList", Json::array());
  for (const IndexedKernel* kernel : kernels) list.push(Json::dumped(kernel->config_entry));
  return config.dump(kIndent);
}

std::string render_summary(const std::vector<const IndexedKernel*>& kernels) {
  std::vector<std::vector<const IndexedKernel*>> ops;
  std::map<std::string_view, size_t> places;
  for (const IndexedKernel* kernel : kernels) {
    if (kernel->summary_entry.empty()) continue;
    const auto [place, is_new] = places.try_emplace(kernel->op_type, ops.size());
    if (is_new) ops.emplace_back();
    ops[place->second].push_back(kernel);
  }
  Strings sections(ops.size());
  parallel_for(ops.size(), [&](size_t, size_t index) {
    Json section = summary_header(*ops[index].front());
    Json& list = section.set("binaryList", Json::array());
    for (const IndexedKernel* kernel : ops[index]) list.push(Json::dumped(kernel->summary_entry));
    sections[index] = section.dump(kIndent, 1);
  });
  Json summary = Json::object();
  for (size_t index = 0; index < ops.size(); ++index) {
    summary.add(ops[index].front()->op_type, Json::dumped(std::move(sections[index])));
  }
  return summary.dump(kIndent);
}

}  // namespace opkg
