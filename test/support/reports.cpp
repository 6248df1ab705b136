#include "support/reports.h"

#include <nlohmann/json.hpp>
#include <set>

namespace test {
namespace {

using nlohmann::json;

std::string shown(const json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

JsonReport::JsonReport(const Sandbox& box, const std::string& command, int exit_code) {
  const Run run = box.run(command);
  INFO(command << "\n" << run.text());
  REQUIRE(run.code == exit_code);
  REQUIRE(json::accept(run.out));
  text_ = run.out;
}

std::string JsonReport::operator[](const std::string& pointer) const {
  return shown(json::parse(text_).at(json::json_pointer(pointer)));
}

Strings JsonReport::each(const std::string& pointer, const std::string& key) const {
  const json document = json::parse(text_);
  Strings values;
  for (const json& item : document.at(json::json_pointer(pointer))) {
    values.push_back(shown(item.at(key)));
  }
  return values;
}

Strings JsonReport::finding_ids() const {
  const Strings all = each("/findings", "id");
  const std::set<std::string> unique(all.begin(), all.end());
  return {unique.begin(), unique.end()};
}

}  // namespace test
