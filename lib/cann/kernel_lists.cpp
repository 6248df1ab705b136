#include "cann/kernel_lists.h"

#include <climits>

#include "base/error.h"
#include "base/interned.h"
#include "base/path.h"

// The runtime's parser keeps the last of a repeated key, so both readers start afresh at each.
namespace opkg {
namespace {

class SummaryReader {
 public:
  [[gnu::flatten]] void take(const JsonEvent& event) {
    const size_t depth = event.keys.size();
    if (depth == 0) is_object_ = event.kind == JsonKind::object;
    if (depth == 0 || !is_object_) return;
    if (depth == 1) {
      finish_op();
      // Keys repeat the type, which is also a part of a file's name.
      if (event.keys[0].size() > NAME_MAX) {
        throw FormatError(format("an op's type is longer than the limit of {} bytes", NAME_MAX));
      }
      section_ =
          Section{.type = std::string(event.keys[0]), .is_object = event.kind == JsonKind::object};
    } else if (depth == 2) {
      finish_item();
      take_op_key(event.keys[1], event);
    } else if (event.keys[1] == "binaryList" && depth == 3) {
      finish_item();
      item_ = Summary::Item{.position = section_.entry_count++};
    } else if (item_) {
      take_item_key(event.keys[3], event, *item_);
    }
  }

  Summary finish(JsonFlaw flaw) && {
    finish_op();
    if (!is_object_) summary_.abort_cause = "it is not an object of ops";
    summary_.flaw = flaw;
    return std::move(summary_);
  }

 private:
  struct Section {
    std::optional<std::string> type;
    bool is_object = false;
    bool has_list = false;
    bool has_key_mode = false;
    uint32_t entry_count = 0;
    Summary::Op op;
  };

  void take_op_key(std::string_view key, const JsonEvent& event) {
    if (key == "binaryList") {
      section_.has_list = true;
      section_.entry_count = 0;
      section_.op.items.clear();
    } else if (key == "simplifiedKeyMode") {
      section_.has_key_mode = true;
      section_.op.has_custom_keys = event.as_integer() == 2;
    } else if (key == "params") {
      section_.op.has_params = true;
    }
  }

  void take_item_key(std::string_view key, const JsonEvent& event, Summary::Item& item) {
    if (key == "simplifiedKey") keys_.take(event, 3);
    if (event.keys.size() > 4) return;
    const std::string_view text = event.kind == JsonKind::string ? event.text : "";
    if (key == "binPath") item.object = interned(text);
    if (key == "jsonPath") json_ = text;
    if (key == "multiKernelType") item.has_variants = event.as_integer() == 1;
    if (key == "coreType") item.core_type = event.as_integer();
  }

  void finish_item() {
    if (!item_) return;
    item_->keys = keys_.finish();
    if (!item_->object.empty() || !item_->keys.text.empty()) {
      item_->has_json = !json_.empty();
      if (json_ != with_suffix(item_->object, ".json")) item_->other_json = interned(json_);
      section_.op.items.push_back(*item_);
    }
    json_.clear();
    item_.reset();
  }

  void finish_op() {
    finish_item();
    if (!section_.type) return;
    const std::string& type = *section_.type;
    if (type == aborting_type_) summary_.abort_cause.clear();
    if (section_.has_list) summary_.ops[type] = std::move(section_.op);
    if ((section_.has_list && section_.has_key_mode) || !summary_.abort_cause.empty()) return;
    aborting_type_ = type;
    summary_.abort_cause =
        section_.is_object
            ? format("{} has no {}", type, section_.has_list ? "simplifiedKeyMode" : "binaryList")
            : format("its value for \"{}\" is no object", type);
  }

  Summary summary_;
  bool is_object_ = false;
  Section section_;
  std::optional<Summary::Item> item_;
  KeyListReader keys_;
  std::string json_;
  std::optional<std::string> aborting_type_;
};

class OpConfigReader {
 public:
  [[gnu::flatten]] void take(const JsonEvent& event) {
    if (event.keys.empty() || event.keys[0] != "binList") return;
    if (event.keys.size() == 1) {
      *this = {};
      has_list_ = true;
    } else if (event.keys.size() == 2) {
      finish_item();
      entry_.emplace(PendingEntry()).item.position = entry_count_++;
    } else if (entry_) {
      take_item_key(event.keys[2], event, *entry_);
    }
  }

  OpConfig finish(JsonFlaw flaw) && {
    finish_item();
    // Custom keys stand in for everything that the entries' own fields say.
    if (config_.key_mode == OpConfig::KeyMode::custom) {
      config_.abort_cause.clear();
    } else if (config_.problem.empty()) {
      config_.problem = valueless_attribute_;
    }
    if (!has_list_) config_.problem = "it has no binList";
    config_.flaw = flaw;
    config_.items.shrink_to_fit();
    return std::move(config_);
  }

 private:
  struct PendingEntry {
    OpConfig::Item item;
    KeyListReader keys;
    SupportReader support{2};
    std::optional<int64_t> key_mode;
    bool has_attributes = false;
    size_t attributes = 0, names = 0, values = 0;
  };

  static void take_item_key(std::string_view key, const JsonEvent& event, PendingEntry& entry) {
    entry.support.take(event);
    if (key == "simplifiedKey") entry.keys.take(event, 2);
    if (key == "attrs") take_attribute(event, entry);
    if (event.is_string_at({"*", "*", "binInfo", "jsonFilePath"})) {
      entry.item.json = interned(event.text);
    }
    if (event.keys.size() > 3) return;
    if (key == "simplifiedKeyMode") entry.key_mode = event.as_integer();
    if (key == "implMode") entry.item.impl_mode = interned(event.text);
    if (key == "optionalInputMode") {
      entry.item.ignores_optional_tensors = event.text == "gen_placeholder";
    }
  }

  static void take_attribute(const JsonEvent& event, PendingEntry& entry) {
    entry.has_attributes = true;
    const size_t depth = event.keys.size();
    if (depth == 4) ++entry.attributes;
    if (depth < 5) return;
    if (depth == 5 && event.keys[4] == "name" && event.kind != JsonKind::null) ++entry.names;
    if (event.keys[4] != "value") return;
    if (depth == 5) ++entry.values;
    // Of a list, only the length counts.
    size_t& fingerprint = entry.item.attribute_fingerprint;
    fingerprint = (fingerprint * 1'000'003) + 1 +
                  (depth == 5 ? std::hash<std::string_view>()(event.text) : 0);
  }

  void finish_item() {
    if (!entry_) return;
    PendingEntry& entry = *entry_;
    const auto name = [&] { return format("entry {} of its binList", entry.item.position + 1); };
    if (config_.key_mode == OpConfig::KeyMode::tensors && entry.key_mode != 0) {
      config_.key_mode = entry.key_mode == 2 ? OpConfig::KeyMode::custom
                                             : OpConfig::KeyMode::tensors_and_attributes;
    }
    // The runtime stops looking at attributes with the first entry that has none.
    checks_attributes_ = checks_attributes_ && entry.has_attributes;
    if (checks_attributes_ && entry.names < entry.attributes && config_.problem.empty()) {
      config_.problem = format("an attribute in {} has no name", name());
    }
    if (checks_attributes_ && entry.values < entry.attributes && valueless_attribute_.empty()) {
      valueless_attribute_ = format("an attribute in {} has no value", name());
    }
    if (contains(entry.item.json, ".json")) {
      if (!entry.support.mistyped_key().empty() && config_.abort_cause.empty()) {
        config_.abort_cause =
            format("the {} in {} is no string", entry.support.mistyped_key(), name());
      }
      entry.item.shape_fingerprint = entry.support.shape_fingerprint();
      entry.item.support = entry.support.finish();
      entry.item.keys = entry.keys.finish();
      config_.items.push_back(entry.item);
    }
    entry_.reset();
  }

  OpConfig config_;
  bool has_list_ = false;
  uint32_t entry_count_ = 0;
  std::optional<PendingEntry> entry_;
  bool checks_attributes_ = true;
  std::string valueless_attribute_;
};

template <typename Reader>
auto read_list(Bytes json) {
  Reader reader;
  const JsonFlaw flaw = scan_flawed_json(json, [&](const JsonEvent& event) { reader.take(event); });
  return std::move(reader).finish(flaw);
}

}  // namespace

std::string_view Summary::Item::problem() const {
  if (!keys.is_present || keys.has_non_string) return "has no usable simplifiedKey";
  if (!core_type) return "has no number as its coreType";
  return object.empty() ? "has no binPath" : "";
}

Summary read_summary(Bytes json) { return read_list<SummaryReader>(json); }
OpConfig read_op_config(Bytes json) { return read_list<OpConfigReader>(json); }

}  // namespace opkg
