#include <cstdlib>

#include "inspect/interface_diff.h"

namespace opkg {
namespace {

// "1" and "1.0" are one default, and so are "[1, 2]" and "[1,2]".
bool is_same_value(const std::string& first, const std::string& second, std::string_view type) {
  if (lower(type).ends_with("str") || lower(type).ends_with("string")) return first == second;
  const auto is_same_item = [](std::string_view left, std::string_view right) {
    const auto number = [](const std::string& text) {
      char* end = nullptr;
      const double value = std::strtod(text.c_str(), &end);
      return *end == '\0' ? std::optional(value) : std::nullopt;
    };
    const auto value = number(std::string(left));
    return lower(left) == lower(right) || (value && value == number(std::string(right)));
  };
  return std::ranges::equal(split(first, "[]{}, "), split(second, "[]{}, "), is_same_item);
}

bool is_needed(const Tensor& tensor) { return tensor.presence != "optional"; }
bool is_needed(const Attribute& attribute) { return attribute.is_required; }

class ParameterDiff {
 public:
  explicit ParameterDiff(std::string op) : op_(std::move(op)) {}

  template <typename Parameter>
  void compare(std::string_view kind, std::string_view noun, const std::vector<Parameter>& before,
               const std::vector<Parameter>& after) {
    kind_ = kind;
    noun_ = noun;
    const auto place_in = [](const std::vector<Parameter>& list,
                             const std::string& name) -> size_t {
      return std::ranges::find(list, name, &Parameter::name) - list.begin();
    };
    std::vector<bool> is_kept(after.size());
    for (size_t place = 0; place < before.size(); ++place) {
      const Parameter& old = before[place];
      size_t now = place_in(after, old.name);
      if (now == after.size() && place < after.size() &&
          place_in(before, after[place].name) == before.size()) {
        now = place;
        add(old.name, format("is now called {}", after[now].name), false);
      }
      if (now == after.size()) {
        add(old.name, "is gone", true);
        continue;
      }
      is_kept[now] = true;
      if (now != place) {
        add(old.name, format("moved from place {} to {}", place + 1, now + 1), true);
      }
      compare_one(old, after[now]);
    }
    for (size_t place = 0; place < after.size(); ++place) {
      const bool needed = is_needed(after[place]);
      if (!is_kept[place]) {
        add(after[place].name, needed ? "is new, and required" : "is new, and optional", needed);
      }
    }
  }

  std::vector<InterfaceChange> changes;

 private:
  void add(std::string_view name, std::string_view what, bool is_breaking) {
    changes.push_back({kind_, op_, format("{}: {} {} {}", op_, noun_, name, what), is_breaking});
  }

  void compare_one(const Tensor& before, const Tensor& after) {
    for (const std::string& dtype : before.aicpu_dtypes) {
      if (after.aicpu_dtypes.empty() || has(after.aicpu_dtypes, dtype)) continue;
      add(after.name, format("no longer takes {} on the AICPU", dtype), true);
    }
    if (before.presence == after.presence) return;
    const bool only_relaxes = before.presence == "required" && after.presence == "optional";
    add(after.name, format("was {}, and is now {}", before.presence, after.presence),
        !only_relaxes);
  }

  void compare_one(const Attribute& before, const Attribute& after) {
    if (lower(before.type) != lower(after.type)) {
      add(after.name, format("was {}, and is now {}", before.type, after.type), true);
    }
    if (before.is_required != after.is_required) {
      add(after.name, after.is_required ? "is now required" : "is now optional", after.is_required);
    }
    const bool is_same =
        before.default_value && after.default_value
            ? is_same_value(*before.default_value, *after.default_value, after.type)
            : before.default_value == after.default_value;
    if (is_same) return;
    // Callers always gave a required one.
    add(after.name,
        format("had the default {}, and now has {}", before.default_value.value_or("none"),
               after.default_value.value_or("none")),
        before.default_value && !before.is_required);
  }

  std::string op_;
  std::string_view kind_;
  std::string_view noun_;
};

}  // namespace

std::vector<InterfaceChange> compare_parameters(const Declaration& before,
                                                const Declaration& after) {
  ParameterDiff diff(after.type);
  diff.compare("tensor", "input", before.inputs, after.inputs);
  diff.compare("tensor", "output", before.outputs, after.outputs);
  diff.compare("attribute", "attribute", before.attributes, after.attributes);
  return std::move(diff.changes);
}

}  // namespace opkg
