#pragma once

#include "base/hash.h"
#include "base/path.h"
#include "cann/index_files.h"
#include "cann/lookup/trial.h"
#include "check/calls.h"
#include "support/tree.h"
#include "synthetic.h"

namespace test {

enum class ApiKind : uint8_t { generated, hand_written, both, graphs_only, no_library };

// A vendor in memory, for the model of CANN's loaders. Its op Add has a kernel for float16 and one
// for float32. No compiler runs: the facts of its host libraries are written out here.
struct ModelPackage {
  const std::string kernels = kTbe + "/kernel/";
  const std::string folder = kernels + "ascend910b/add/";
  const std::string first = folder + synthetic::kernel_name("Add", 0);
  const std::string second = folder + synthetic::kernel_name("Add", 1);
  const std::string json = first + ".json";
  const std::string object = first + ".o";
  const std::string configs = kernels + "config/ascend910b/";
  const std::string summary = configs + "binary_info_config.json";
  const std::string config = configs + "add.json";
  const std::string ops_info = kTbe + "/config/" + synthetic::ops_info_path(k910b);

  Files files;
  Strings weak_imports = {"NnopbaseMatchArgs"};
  std::set<std::string, std::less<>> names_in_api = {"Add"};
  std::set<std::string, std::less<>> names_in_tiling = {"Add"};
  std::string tiling_name = "libcust_opmaster_rt2.0.so";
  opkg::Medium medium = opkg::Medium::folder;

  ModelPackage() {
    add_kernel(first, 0);
    add_kernel(second, 1);
    files[ops_info] = synthetic::ops_info_json(Strings{"Add"}, 2);
    index();
  }

  void add_kernel(const std::string& stem, unsigned variant) {
    const std::string name(opkg::name_of(stem));
    files[stem + ".o"] = synthetic::kernel_object(name, {name + "_0"}, k910b);
    files[stem + ".json"] =
        synthetic::kernel_json("Add", variant, opkg::sha256_hex(files[stem + ".o"]));
    replace_all(stem + ".json", synthetic::kernel_name("Add", variant), name);
    files[stem + ".json"].insert(1,
                                 format(R"("filePath": "{}.json",)", stem.substr(kernels.size())));
  }

  void set_object(const std::string& bytes) {
    replace(json, opkg::sha256_hex(files[object]), opkg::sha256_hex(bytes));
    files[object] = bytes;
  }

  // Writes the config and the summary anew, without white space.
  void index() {
    std::vector<opkg::IndexedKernel> indexed;
    for (const auto& [path, text] : files) {
      if (!path.starts_with(folder) || !path.ends_with(".json")) continue;
      const opkg::Json kernel = opkg::Json::parse(text);
      const int core = opkg::core_type_number(kernel["coreType"].string(), k910b).value_or(-1);
      indexed.push_back(opkg::index_kernel(kernel, k910b, path, core, true));
    }
    std::vector<const opkg::IndexedKernel*> all;
    for (const opkg::IndexedKernel& kernel : indexed) all.push_back(&kernel);
    files[summary] = opkg::render_summary(all);
    files[config] = opkg::render_op_config(all);
    for (const std::string& path : {summary, config}) {
      std::erase_if(files[path], [](char c) { return c == ' ' || c == '\n'; });
    }
  }

  void replace(const std::string& path, const std::string& from, const std::string& to) {
    const size_t at = files.at(path).find(from);
    INFO(path << " should hold " << from);
    REQUIRE(at != std::string::npos);
    files[path].replace(at, from.size(), to);
  }

  void replace_all(const std::string& path, const std::string& from, const std::string& to) {
    std::string& text = files.at(path);
    REQUIRE(opkg::contains(text, from));
    for (size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }

  void exchange(const std::string& path, const std::string& one, const std::string& other) {
    replace_all(path, one, "\1");
    replace_all(path, other, one);
    replace_all(path, "\1", other);
  }

  void rename(const std::string& from, const std::string& to) {
    files[to] = files.at(from);
    files.erase(from);
  }

  // Adds a column to each tensor of the ops-info.
  void declare(const std::string& dtype, const std::string& layout = "ND") {
    replace_all(ops_info, "float16,float32", "float16,float32," + dtype);
    replace_all(ops_info, "ND,ND", "ND,ND," + layout);
  }

  std::vector<opkg::Finding> findings(ApiKind api) const {
    opkg::Package package{.vendor = "acme", .source = "acme"};
    for (const auto& [path, text] : files) {
      package.entries.push_back(opkg::generated_entry(path, text));
    }
    const std::string tiling = kTbe + "/op_tiling/lib/linux/aarch64/" + tiling_name;
    if (api != ApiKind::no_library) {
      package.entries.push_back(opkg::generated_entry(std::string(opkg::kApiLibrary), ""));
      package.entries.push_back(opkg::generated_entry(tiling, ""));
    }
    opkg::sort_by_path(package.entries);
    const auto facts = std::make_shared<opkg::PackageFacts>(package);
    for (const opkg::Entry& entry : package.entries) {
      if (entry.path == opkg::kApiLibrary) facts->recall(entry, api_facts(api));
      if (entry.path == tiling) facts->recall(entry, opkg::LibraryFacts{.names = names_in_tiling});
      facts->learn(entry, opkg::FileBytes(entry));
    }
    opkg::Report report;
    opkg::check_calls(opkg::Operators(facts), medium, report);
    return report.findings();
  }

  // The errors' ids, and with a "?" before them the warnings', joined by spaces.
  std::string verdict(ApiKind api) const {
    Strings ids;
    for (const opkg::Finding& finding : findings(api)) {
      ids.push_back((finding.severity == opkg::Severity::warning ? "?" : "") + finding.id);
    }
    opkg::sort_unique(ids);
    return opkg::join(ids, " ");
  }

  void expect(const std::string& generated, const std::string& hand_written) const {
    CHECK(verdict(ApiKind::generated) == generated);
    CHECK(verdict(ApiKind::hand_written) == hand_written);
  }
  void expect(const std::string& of_both) const { expect(of_both, of_both); }

 private:
  opkg::LibraryFacts api_facts(ApiKind api) const {
    if (api == ApiKind::graphs_only) return {};
    opkg::LibraryFacts facts{.library = {.weak_imports = weak_imports,
                                         .exports = {"aclnnAdd", "aclnnAddGetWorkspaceSize"}},
                             .names = names_in_api};
    if (api != ApiKind::hand_written) facts.library.imports.push_back({"NnopbaseGetExecutor"});
    if (api != ApiKind::generated) facts.library.imports.push_back({"_ZN13aclOpExecutorC1Ev"});
    return facts;
  }
};

}  // namespace test
