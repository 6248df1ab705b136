#include "cann/signatures.h"

#include <set>

namespace opkg {
namespace {

// No op comes near this, and a wild index must not size a list.
constexpr uint64_t kMostTensors = 1024;

// In bits; 0 if unknown. Most names say it: uint16, complex64, float8_e5m2.
uint64_t width_of(std::string_view dtype) {
  if (dtype == "bool") return 8;
  dtype.remove_prefix(std::ranges::find_if(dtype, is_digit) - dtype.begin());
  return parse_number(dtype.substr(0, dtype.find('_'))).value_or(0);
}

// These only name the axes of the same plain layout.
bool is_plain_format(std::string_view format) {
  return is_one_of(
      format, {"ND", "NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC", "NCL"});
}

std::string types_text(const std::vector<TensorType>& types) {
  Strings texts;
  for (const TensorType& type : types) texts.push_back(type_text(type));
  return join(texts, ", ");
}

std::vector<TensorType> column_of(const std::vector<Tensor>& tensors, size_t column) {
  std::vector<TensorType> types;
  for (const Tensor& tensor : tensors) {
    types.push_back({tensor.dtypes.empty() ? "" : tensor.dtypes[column],
                     tensor.formats.empty() ? "" : tensor.formats[column]});
  }
  return types;
}

// The length of the op's lists. If they differ, `problem` says how.
size_t column_count(const Declaration& op, std::string& problem) {
  size_t count = 0;
  std::pair<std::string_view, std::string_view> first;
  const auto meet = [&](const Tensor& tensor, const Strings& list, std::string_view noun) {
    if (list.empty() || list.size() == count || !problem.empty()) return;
    if (count == 0) {
      count = list.size();
      first = {tensor.name, noun};
    } else {
      problem = format("{} has {}, but {} has {}", first.first, counted(count, first.second),
                       tensor.name, counted(list.size(), noun));
    }
  };
  for (const auto* const side : {&op.inputs, &op.outputs}) {
    for (const Tensor& tensor : *side) {
      meet(tensor, tensor.dtypes, "dtype");
      meet(tensor, tensor.formats, "format");
    }
  }
  return count;
}

}  // namespace

std::string usual_dtype_name(std::string_view dtype) {
  std::string name = lower(dtype);
  if (is_one_of(name, {"float", "fp32"})) return "float32";
  if (is_one_of(name, {"half", "fp16"})) return "float16";
  if (name == "bf16") return "bfloat16";
  if (name == "int") return "int32";
  return name == "double" ? "float64" : name;
}

std::string type_text(const TensorType& type) {
  const std::string dtype = type.dtype.empty() ? "any" : type.dtype;
  return is_one_of(type.format, {"", "ND"}) ? dtype : format("{}:{}", dtype, type.format);
}

std::string Signature::text() const {
  return format("{} -> {}", types_text(inputs), types_text(outputs));
}

std::string list_problem(const Declaration& op) {
  std::string problem;
  column_count(op, problem);
  return problem;
}

std::vector<Signature> declared_signatures(const Declaration& op) {
  std::string problem;
  const size_t count = column_count(op, problem);
  std::vector<Signature> signatures;
  std::set<Signature> seen;
  for (size_t column = 0; problem.empty() && column < count; ++column) {
    Signature signature{column_of(op.inputs, column), column_of(op.outputs, column)};
    if (count == 1 || seen.insert(signature).second) signatures.push_back(std::move(signature));
  }
  return signatures;
}

void Support::take(const JsonEvent& event, size_t depth) {
  if (event.keys.size() < depth + 2) return;
  const bool is_output = event.keys[depth] == "outputs";
  if (!is_output && event.keys[depth] != "inputs") return;
  // An element is a tensor, a list of tensors of one type, or null for an optional one left out.
  if (event.keys.size() == depth + 2) {
    if (slots_.size() == kMostTensors) return;
    const bool follows = !slots_.empty() && slots_.back().is_output == is_output;
    slots_.push_back({.index = static_cast<uint16_t>(follows ? slots_.back().index + 1 : 0),
                      .is_output = is_output});
  } else if (event.keys.size() == depth + 3 ||
             (event.keys.size() == depth + 4 && event.keys[depth + 2].empty())) {
    take_key(event.keys.back(), event.text, slots_.back());
  }
}

void Support::take_key(std::string_view key, std::string_view value, Slot& slot) {
  if (key == "dtype") {
    slot.type.dtype = usual_dtype_name(value);
  } else if (key == "format") {
    slot.type.format = value;
  } else if (key == "index") {
    slot.index =
        static_cast<uint16_t>(std::min(parse_number(value).value_or(slot.index), kMostTensors));
  } else if (key == "dtype_match_mode") {
    slot.matches_by_width = value == "DtypeByte";
  } else if (key == "format_match_mode" && value != "FormatDefault") {
    slot.formats = value == "FormatFixed" ? Formats::fixed : Formats::any;
  }
}

Support::Match Support::match(const Slot& slot, const TensorType& wanted) {
  const TensorType& own = slot.type;
  const bool has_dtype = own.dtype.empty() || wanted.dtype.empty() || own.dtype == wanted.dtype ||
                         (slot.matches_by_width && width_of(own.dtype) != 0 &&
                          width_of(own.dtype) == width_of(wanted.dtype));
  if (!has_dtype) return Match::none;
  const bool has_format = own.format.empty() || wanted.format.empty() ||
                          own.format == wanted.format || slot.formats == Formats::any ||
                          (slot.formats == Formats::plain_ones && is_plain_format(own.format) &&
                           is_plain_format(wanted.format));
  return has_format ? Match::whole : Match::dtypes_only;
}

Support::Match Support::match(const Signature& wanted) const {
  Match worst = Match::whole;
  for (const Slot& slot : slots_) {
    if (slot.type.dtype.empty()) continue;
    const std::vector<TensorType>& side = slot.is_output ? wanted.outputs : wanted.inputs;
    worst = std::min(worst, slot.index < side.size() ? match(slot, side[slot.index]) : Match::none);
    if (worst == Match::none) break;
  }
  return worst;
}

bool Support::lacks_tensor_of(const Declaration& op) const {
  const auto lacks = [&](const std::vector<Tensor>& declared, bool is_output) {
    size_t listed = 0;
    for (const Slot& slot : slots_) {
      if (slot.is_output == is_output) listed = std::max<size_t>(listed, slot.index + 1);
    }
    return listed > 0 && listed < declared.size() &&
           std::ranges::any_of(
               std::span(declared).subspan(listed),
               [](const Tensor& tensor) { return tensor.presence == "required"; });
  };
  return lacks(op.inputs, false) || lacks(op.outputs, true);
}

Signature Support::signature() const {
  Signature signature;
  for (const Slot& slot : slots_) {
    std::vector<TensorType>& side = slot.is_output ? signature.outputs : signature.inputs;
    side.resize(std::max<size_t>(side.size(), slot.index + 1));
    side[slot.index] = slot.type;
  }
  return signature;
}

std::span<const size_t> SignatureIndex::candidates(const Support& support) {
  using Slot = Support::Slot;
  if (signatures_.empty()) return {};
  const auto side_of = [](const Slot& slot, const Signature& signature) -> const auto& {
    return slot.is_output ? signature.outputs : signature.inputs;
  };
  std::vector<const Slot*> deciding;
  std::string choice;
  for (const Slot& slot : support.slots_) {
    if (slot.type.dtype.empty()) continue;
    const std::vector<TensorType>& side = side_of(slot, signatures_.front());
    if (slot.index >= side.size()) return {};
    if (side[slot.index].dtype.empty()) continue;
    deciding.push_back(&slot);
    choice += std::to_string(slot.index) + (slot.is_output ? 'o' : 'i') +
              (slot.matches_by_width ? 'w' : ' ');
  }
  const auto key_by = [&](const auto& dtype_of) {
    size_t key = 0;
    for (const Slot* const slot : deciding) {
      const std::string_view dtype = dtype_of(*slot);
      const uint64_t width = slot->matches_by_width ? width_of(dtype) : 0;
      key = (key * 1'000'003) + (width != 0 ? width : std::hash<std::string_view>()(dtype));
    }
    return key;
  };
  const auto [table, is_new] = tables_.try_emplace(std::move(choice));
  for (size_t place = 0; is_new && place < signatures_.size(); ++place) {
    const auto declared = [&](const Slot& slot) -> std::string_view {
      return side_of(slot, signatures_[place])[slot.index].dtype;
    };
    table->second[key_by(declared)].push_back(place);
  }
  return table
      ->second[key_by([](const Slot& slot) -> std::string_view { return slot.type.dtype; })];
}

}  // namespace opkg
