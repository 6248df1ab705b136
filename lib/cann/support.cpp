#include "cann/support.h"

#include <mutex>
#include <set>

namespace opkg {
namespace {

// No op comes near this, and a wild index must not size a list.
constexpr uint64_t kMostTensors = 1024;

// Builds may leave out an optional tensor, and then only the indexes say which one it was. Indexes
// that cannot be right give way to the order of the list.
void settle_indexes(std::span<Support::Slot> side) {
  const auto is_out_of_order = [](const auto& one, const auto& next) {
    return one.index >= next.index;
  };
  if (std::ranges::adjacent_find(side, is_out_of_order) == side.end()) return;
  uint16_t index = 0;
  for (Support::Slot& slot : side) slot.index = index++;
}

}  // namespace

Signature Support::signature() const {
  Signature signature;
  for (const Slot& slot : slots) {
    std::vector<TensorType>& side = slot.is_output ? signature.outputs : signature.inputs;
    side.resize(std::max<size_t>(side.size(), slot.index + 1));
    side[slot.index] = slot.type;
  }
  return signature;
}

std::span<const Support::Slot> interned_slots(const std::vector<Support::Slot>& slots) {
  static std::mutex mutex;
  static std::set<std::vector<Support::Slot>> known;
  const std::scoped_lock lock(mutex);
  return *known.insert(slots).first;
}

[[gnu::flatten]] void SupportReader::take(const JsonEvent& event) {
  const std::string_view key = event.keys[depth_];
  const size_t level = event.keys.size() - depth_ - 1;
  const bool is_output = key == "outputs";
  if (!is_output && key != "inputs") {
    if (level == 0) take_field(key, event);
    return;
  }
  // An element is a tensor, a list of tensors of one type, or null.
  if (level == 0) {
    std::erase_if(slots_, [&](const auto& slot) { return slot.is_output == is_output; });
    return;
  }
  if (level == 1) {
    start_slot(is_output);
    return;
  }
  const bool is_in_list = event.keys[depth_ + 2].empty();
  if (is_in_list && level == 2) ++tensors_in_list_;
  if (tensors_in_list_ > 1 && level > 2) return;
  const size_t field_level = is_in_list ? 3 : 2;
  if (level == field_level) take_field(event.keys.back(), event);
  const bool is_dimension =
      level == field_level + 1 && event.keys[event.keys.size() - 2] == "shape";
  if ((is_in_list && level == 2) || (is_dimension && !is_output)) {
    shape_fingerprint_ = (shape_fingerprint_ * 1'000'003) + slots_.size();
  }
}

void SupportReader::start_slot(bool is_output) {
  tensors_in_list_ = 0;
  slots_.reserve(8);
  if (slots_.size() == kMostTensors) return;
  const bool follows = !slots_.empty() && slots_.back().is_output == is_output;
  slots_.push_back({.index = static_cast<uint16_t>(follows ? slots_.back().index + 1 : 0),
                    .is_output = is_output});
}

void SupportReader::take_field(std::string_view key, const JsonEvent& event) {
  const bool is_of_tensor = event.keys.size() > depth_ + 1;
  const bool must_be_string =
      is_of_tensor
          ? is_one_of(key, {"dtype", "format", "paramType", "dtype_match_mode"})
          : is_one_of(key, {"deterministic", "implMode", "optionalInputMode", "dynamicParamMode"});
  if (must_be_string && event.kind != JsonKind::string && mistyped_key_.empty()) {
    mistyped_key_ = key;
  }
  const std::string_view value = event.text;
  if (!is_of_tensor) {
    if (key != "deterministic") return;
    is_deterministic_ =
        is_one_of(value, {"true", "false"}) ? std::optional(value == "true") : std::nullopt;
    return;
  }
  Support::Slot& slot = slots_.back();
  if (key == "dtype") {
    slot.type.dtype = usual_dtype_name(value);
    if (slot.type.dtype != value && !is_one_of(value, {"float", "bf16", "double"})) {
      slot.is_misspelt = true;
    }
  } else if (key == "format") {
    slot.type.format = value == "ALL" ? "ND" : value;
  } else if (key == "paramType") {
    slot.is_optional = value == "optional";
  } else if (key == "index") {
    slot.index =
        static_cast<uint16_t>(std::min(parse_number(value).value_or(slot.index), kMostTensors));
  } else if (key == "dtype_match_mode") {
    slot.matches_by_width = value == "DtypeByte";
  }
}

Support SupportReader::finish() {
  const auto outputs =
      std::ranges::stable_partition(slots_, std::not_fn(&Support::Slot::is_output));
  settle_indexes({slots_.begin(), outputs.begin()});
  settle_indexes(outputs);
  for (Support::Slot& slot : slots_) {
    if (slot.type.dtype.empty() != slot.type.format.empty()) slot.is_misspelt = true;
  }
  return {interned_slots(slots_), is_deterministic_};
}

}  // namespace opkg
