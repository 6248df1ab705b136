// The part of Operators that ties API functions to ops. A header's file name identifies nothing.
#include <utility>

#include "cann/names.h"
#include "cann/operators.h"

namespace opkg {
namespace {

constexpr std::string_view kPrefix = "aclnn";
constexpr std::string_view kPreparing = "GetWorkspaceSize";

// "FooV2" gives "Foo".
std::string_view without_version(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  const bool has_version = last != std::string_view::npos && last > 0 && last + 1 < name.size() &&
                           lower(name.substr(last, 1)) == "v";
  return has_version ? name.substr(0, last) : name;
}

// A hand-written API that launches a kernel or calls another op does so through these.
bool is_for_hand_written_apis(const DynamicLibrary::Import& symbol) {
  return symbol.name.starts_with(kPrefix) || contains(symbol.name, "13aclOpExecutor") ||
         contains(symbol.name, "4l0op");
}

Api::Function& function_named(std::string_view name, Operators::Apis& apis) {
  const std::string_view api_name = api_name_of(name);
  Api& api =
      apis.try_emplace(std::string(api_name), Api{.name = std::string(api_name)}).first->second;
  const auto known = std::ranges::find(api.functions, name, &Api::Function::name);
  if (known != api.functions.end()) return *known;
  return *api.functions.insert(name == api_name ? api.functions.end() : api.functions.begin(),
                               {std::string(name)});
}

}  // namespace

std::string_view api_name_of(std::string_view function) {
  const bool prepares =
      function.size() > kPreparing.size() &&
      lower(function.substr(function.size() - kPreparing.size())) == lower(kPreparing);
  return function.substr(0, function.size() - (prepares ? kPreparing.size() : 0));
}

void Operators::add_apis() {
  for (const Entry& file : entries_in(package().entries, "op_api/include")) {
    const auto* const header = facts_->of<ApiHeader>(file);
    if (header == nullptr) continue;
    for (const Prototype& prototype : header->functions) {
      Api::Function& function = function_named(prototype.name, apis_);
      if (function.prototype == nullptr) function = {prototype.name, &prototype, &file};
    }
  }
  const auto* const facts =
      api_library() != nullptr ? facts_->of<LibraryFacts>(*api_library()) : nullptr;
  const DynamicLibrary* const library = facts != nullptr ? &facts->library : facts_->own_library();
  if (library != nullptr) {
    has_only_generated_apis_ = std::ranges::none_of(library->imports, is_for_hand_written_apis);
    for (const std::string& name : library->exports) {
      // Any other export of that prefix is a helper, and no API.
      const bool is_api =
          name.starts_with(kPrefix) && (name.ends_with(kPreparing) || apis_.contains(name) ||
                                        library->has_export(name + std::string(kPreparing)));
      if (is_api) function_named(name, apis_).is_exported = true;
    }
  }
  if (apis_.empty()) return;

  std::unordered_map<std::string, Operator*> versioned;
  for (auto& [type, op] : ops_) versioned[loose_op_name(without_version(type))] = &op;
  for (auto& [name, api] : apis_) {
    attach(api, versioned);
    apis_by_loose_name_.emplace(loose_op_name(name), &api);
  }
}

// To the op with the longest name that the API's starts with, word by word.
void Operators::attach(Api& api, const std::unordered_map<std::string, Operator*>& versioned) {
  const auto op_called = [&](std::string_view name) -> Operator* {
    for (const auto* const names : {&std::as_const(by_loose_name_), &versioned}) {
      if (const auto op = names->find(loose_op_name(name)); op != names->end()) return op->second;
    }
    return nullptr;
  };
  const std::string_view whole = std::string_view(api.name).substr(kPrefix.size());
  Operator* op = nullptr;
  for (const std::string_view manner : {"", "Inplace", "Inner"}) {
    const std::string_view name = whole.starts_with(manner) ? whole.substr(manner.size()) : "";
    for (size_t end = name.size(); end > 0 && op == nullptr; --end) {
      if (end == name.size() || is_upper(name[end]) || name[end] == '_') {
        op = op_called(name.substr(0, end));
      }
    }
  }
  if (op == nullptr) return;
  api.op_type = op->type;
  api.is_variant = find(whole) != op;
  op->apis.push_back(&api);
}

const Api* Operators::find_api(std::string_view name) const {
  if (const auto exact = apis_.find(api_name_of(name)); exact != apis_.end()) return &exact->second;
  const auto alike = apis_by_loose_name_.find(loose_op_name(api_name_of(name)));
  return alike == apis_by_loose_name_.end() ? nullptr : alike->second;
}

const Operator* Operators::find_by_op_or_api(std::string_view name) const {
  if (const Operator* const op = find(name)) return op;
  if (const Api* const api = find_api(name)) return find(api->op_type);
  return lower(name).starts_with(kPrefix)
             ? find(api_name_of(name).substr(std::min(kPrefix.size(), api_name_of(name).size())))
             : nullptr;
}

}  // namespace opkg
