#include "cann/kernel_files.h"

#include "base/interned.h"

namespace opkg {
namespace {

Magic magic_named(std::string_view name) {
  if (name == "RT_DEV_BINARY_MAGIC_ELF_AICUBE") return Magic::cube;
  return is_one_of(name, {"RT_DEV_BINARY_MAGIC_ELF_AIVEC", "FFTS_BINARY_MAGIC_ELF_MIX_AIC",
                          "FFTS_BINARY_MAGIC_ELF_MIX_AIV"})
             ? Magic::vector
             : Magic::plain;
}

class KernelJsonReader {
 public:
  [[gnu::flatten]] void take(const JsonEvent& event) {
    if (event.keys.empty()) return;
    const std::string_view key = event.keys[0];
    if (event.keys.size() == 1) {
      finish_element();
      take_top_level(key, event);
    } else if (key == "supportInfo") {
      support_.take(event);
      if (event.keys[1] == "simplifiedKey") keys_.take(event, 1);
    } else if (key == "kernelList" || key == "parameters") {
      take_element(key == "kernelList", event);
    }
  }

  KernelJson finish(JsonFlaw flaw) && {
    finish_element();
    kernel_.support = support_.finish();
    kernel_.keys = keys_.finish();
    kernel_.flaw = flaw;
    return std::move(kernel_);
  }

 private:
  // The keys of one element of kernelList or of parameters, which may come in any order.
  struct Element {
    bool is_variant = false;
    std::string name, type, ratio;
    std::optional<int64_t> tiling_key;
    bool has_cross_core_sync = false;
    bool has_unusable_init_value = false;
  };

  // A repeated key replaces all that the earlier one said.
  void take_top_level(std::string_view key, const JsonEvent& event) {
    const bool is_string = event.kind == JsonKind::string;
    const std::string_view text = is_string ? event.text : "";
    if (!is_string && is_one_of(key, {"magic", "coreType", "binFileName"})) note_mistyped(key);
    if (key == "supportInfo") {
      kernel_.has_support_info = true;
      keys_ = {};
      support_ = SupportReader(1);
    }
    if (key == "kernelList") {
      kernel_.variants = {.is_listed = true,
                          .choose_their_cores = kernel_.variants.choose_their_cores};
    }
    if (key == "blockIdx.x" || key == "threadIdx.x") kernel_.is_for_cuda = true;
    if (key == "threadNumber" || key == "objSha256") kernel_.is_for_cpu = true;
    if (key == "intercoreSync") kernel_.takes_sync_address = event.as_integer() == 1;
    if (key == "magic") kernel_.magic = magic_named(text);
    if (key == "taskRation") kernel_.variants.choose_their_cores = text == "tilingKey";
    if (auto* const field = is_string ? text_field(key) : nullptr) *field = interned(text);
  }

  std::string_view* text_field(std::string_view key) {
    if (key == "binFileName") return &kernel_.bin_file_name;
    if (key == "binFileSuffix") return &kernel_.bin_file_suffix;
    if (key == "sha256") return &kernel_.sha256;
    if (key == "objSha256") return &kernel_.object_sha256;
    if (key == "coreType") return &kernel_.core_type;
    if (key == "kernelName") return &kernel_.kernel_name;
    return key == "filePath" ? &kernel_.file_path : nullptr;
  }

  void note_mistyped(std::string_view key) {
    if (kernel_.mistyped_key.empty()) kernel_.mistyped_key = interned(key);
  }

  void take_element(bool is_variant, const JsonEvent& event) {
    if (event.keys.size() == 2) {
      finish_element();
      element_ = Element{.is_variant = is_variant};
    }
    if (event.keys.size() != 3 || !element_) return;
    const std::string_view key = event.keys[2];
    const std::string_view text = event.kind == JsonKind::string ? event.text : "";
    if (key == "kernelName") element_->name = text;
    if (key == (is_variant ? "kernelType" : "dtype")) element_->type = text;
    if (key == "taskRation") element_->ratio = text;
    if (key == "tilingKey") element_->tiling_key = event.as_integer();
    if (key == "crossCoreSync") element_->has_cross_core_sync = event.as_integer().has_value();
    if (key == "init_value") element_->has_unusable_init_value = !event.as_integer();
  }

  void finish_element() {
    if (!element_) return;
    if (element_->is_variant) {
      add_variant(*element_, kernel_.variants);
    } else if (element_->has_unusable_init_value &&
               is_one_of(element_->type, {"float16", "float32", "int8", "int16", "int32", "int64",
                                          "uint8", "uint16", "uint32", "uint64"})) {
      note_mistyped("init_value");
    }
    element_.reset();
  }

  static void add_variant(const Element& element, Variants& variants) {
    if (!element.name.empty()) variants.tiling_keys.push_back(tiling_key_of(element.name));
    if (!element.tiling_key) {
      variants.one_lacks_tiling_key = true;
      return;
    }
    if (!element.has_cross_core_sync) variants.one_lacks_cross_core_sync = true;
    const auto note = [&](std::string_view key, std::string_view value) {
      variants.other_problem = interned(
          value.empty() ? format("has no {}", key)
                        : format("has the {} \"{}\", which the runtime does not know", key, value));
    };
    if (!is_one_of(element.ratio, {"1:0", "0:1", "1:1", "1:2"})) note("taskRation", element.ratio);
    if (!is_known_to_generated_apis(element.type)) note("kernelType", element.type);
  }

  KernelJson kernel_;
  KeyListReader keys_;
  SupportReader support_{1};
  std::optional<Element> element_;
};

}  // namespace

KernelJson read_kernel_json(Bytes json) {
  KernelJsonReader reader;
  const JsonFlaw flaw = scan_flawed_json(json, [&](const JsonEvent& event) { reader.take(event); });
  return std::move(reader).finish(flaw);
}

uint64_t tiling_key_of(std::string_view function) {
  for (const std::string_view core : {"_mix_aic", "_mix_aiv"}) {
    if (function.ends_with(core)) function.remove_suffix(core.size());
  }
  return parse_number(function.substr(function.rfind('_') + 1)).value_or(0);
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

bool is_known_to_generated_apis(std::string_view core_type) {
  return is_one_of(core_type,
                   {"MIX", "MIX_AIC", "AiCore", "VectorCore", "MIX_AICORE", "MIX_VECTOR_CORE"});
}

}  // namespace opkg
