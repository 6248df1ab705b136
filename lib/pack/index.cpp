#include "pack/index.h"

#include <array>

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cann/index_files.h"
#include "cann/layout.h"
#include "cann/metadata.h"
#include "check/checks.h"
#include "output/outputs.h"
#include "package/pass.h"
#include "package/scan.h"

namespace opkg {
namespace {

bool is_hidden(std::string_view path) { return path.starts_with('.') || contains(path, "/."); }

// The folder's own path from the SoC's folder on: "ascend910b", or "ascend910b/bin".
std::string file_path_prefix(const IndexOptions& options) {
  const std::string folder = absolute_path(options.folder);
  std::vector<std::string_view> parts = split(folder, "/");
  std::erase(parts, ".");
  const auto soc = std::ranges::find_end(parts, std::array{options.soc});
  if (soc.empty() || has(std::span(soc.end(), parts.end()), "..")) return options.soc;
  return join(std::span(soc.begin(), parts.end()), "/");
}

// Indexing the wrong folder would write wrong paths into the user's kernels.
void require_soc_folder(const IndexOptions& options) {
  if (!is_folder(options.folder)) throw Error(options.folder, "there is no such folder");
  const std::string folder = without_final_slash(absolute_path(options.folder));
  const std::string_view name = name_of(name_of(folder) == "bin" ? parent_of(folder) : folder);
  const std::string_view fix = "name <kernel folder>/binary/<soc>, and that SoC with -s";
  if (name == options.soc && name_of(parent_of(folder)) == "config" && subfolders(folder).empty()) {
    throw Error(options.folder, "it holds the SoC's configs, and not its kernels", fix);
  }
  if (name == options.soc) return;
  const bool names_a_soc =
      lower(name) == lower(options.soc) || matches_glob("ascend[0-9][0-9][0-9]*", name);
  if (names_a_soc || is_folder(join_path(folder, options.soc))) {
    throw Error(options.folder, format("it is not the folder of the SoC {}", options.soc), fix);
  }
}

class SocIndexer {
 public:
  SocIndexer(const IndexOptions& options, Outputs& outputs, Report& report)
      : options_(options), outputs_(outputs), report_(report), prefix_(file_path_prefix(options)) {}

  void run(IndexSummary& summary) {
    list_jsons();
    read_kernels();
    std::map<std::string, std::string> texts;
    if (options_.range != OpRange::relocatable) {
      texts = render_op_configs(kernels_of(false));
      add_summary(kSummaryName, false, texts);
    }
    if (options_.range != OpRange::normal) add_summary(kRelocatableSummaryName, true, texts);
    summary.kernels += kernels_of(false).size() + kernels_of(true).size();
    if (options_.owns_output_folder) remove_stale(texts);

    const size_t first = summary.outputs.size();
    std::vector<const std::string*> contents;
    for (const auto& [name, text] : texts) {
      summary.outputs.push_back(join_path(options_.output_folder, name));
      contents.push_back(&text);
    }
    parallel_for(contents.size(), [&](size_t, size_t index) {
      outputs_.text(summary.outputs[first + index], *contents[index]);
    });
  }

 private:
  void list_jsons() {
    Scan scan = scan_folder(options_.folder, {.ignored = ids_of({options_.output_folder})});
    for (const std::string& leftover : scan.leftovers) {
      if (name_of(leftover).starts_with(kTemporaryPrefix)) remove_tree(leftover);
    }
    for (const Entry& folder : scan.empty_folders) {
      if (folder.path.empty() || is_hidden(folder.path) || options_.range == OpRange::relocatable) {
        continue;
      }
      report_.add(
          options_.skip_empty_ops ? kOpFolderEmpty : kOpFolderEmpty.at(Severity::fatal),
          {folder.origin}, "this op folder is empty",
          options_.skip_empty_ops
              ? ""
              : "look in the build log for why its kernels failed, or pass --skip-error ON");
    }
    // JSON at the top is an earlier run's output. What cannot be read may be an op's folder.
    jsons_ = std::move(scan.files);
    std::erase_if(jsons_, [](const Entry& file) {
      if (is_hidden(file.path)) return true;
      return file.problem.empty() &&
             (parent_of(file.path).empty() || suffix_of(file.path) != ".json");
    });
    kernels_.resize(jsons_.size());
  }

  void read_kernels() {
    const Pass pass{.step = "indexing",
                    .on_unreadable = [&](const Entry& entry, const std::string& cause) {
                      report_.add(kUnreadableFile, {entry.origin}, cause, "repair or remove it");
                    }};
    for_each_file(jsons_, pass, [&](const Visit& file) {
      try {
        read_kernel(file);
      } catch (const FormatError& error) {
        report_.add(kJsonInvalid, {file.entry.origin}, error.what());
      }
    });
  }

  void read_kernel(const Visit& file) {
    Json json = Json::parse(file.bytes);
    if (!is_kernel_json(json)) {
      if (json.find("binFileName") == nullptr) return;
      report_.add(kKernelUnlisted, {file.entry.origin},
                  "it has no supportInfo, so it is not indexed", "build the kernel again");
      return;
    }
    const bool relocatable = is_relocatable(file.entry.path);
    if (options_.range != (relocatable ? OpRange::normal : OpRange::relocatable)) {
      const auto core_type = core_type_number(json["coreType"].string(), options_.soc);
      if (!core_type) {
        report_.add(kCoreTypeInvalid, {file.entry.origin},
                    core_type_problem(json["coreType"].string()));
        return;
      }
      kernels_[file.index] =
          index_kernel(json, options_.soc, file.entry.path, *core_type, options_.write_summaries);
    }
    if (options_.range == OpRange::relocatable) return;
    json.set("filePath", join_path(prefix_, file.entry.path));
    const std::string text = json.dump(1);
    if (text == file.bytes) return;
    // A link stays a link, and its target is what changes.
    outputs_.text(file.entry.link_target.empty() ? file.entry.origin : real_path(file.entry.origin),
                  text);
  }

  std::vector<const IndexedKernel*> kernels_of(bool relocatable) const {
    std::vector<const IndexedKernel*> chosen;
    for (size_t index = 0; index < jsons_.size(); ++index) {
      const std::optional<IndexedKernel>& kernel = kernels_[index];
      if (kernel && is_relocatable(jsons_[index].path) == relocatable) chosen.push_back(&*kernel);
    }
    return chosen;
  }

  void add_summary(std::string_view name, bool relocatable,
                   std::map<std::string, std::string>& texts) const {
    const auto is_of_kind = [&](const Entry& json) {
      return is_relocatable(json.path) == relocatable;
    };
    if (!options_.write_summaries) return;
    if (std::ranges::any_of(jsons_, is_of_kind)) {
      texts[std::string(name)] = render_summary(kernels_of(relocatable));
    } else if (options_.owns_output_folder) {
      outputs_.remove(join_path(options_.output_folder, name));
    }
  }

  // The config of an op that is gone would point nowhere.
  void remove_stale(const std::map<std::string, std::string>& texts) const {
    if (options_.range == OpRange::relocatable) return;
    for (const std::string& name : list_folder(options_.output_folder)) {
      const std::string path = join_path(options_.output_folder, name);
      if (!name.ends_with(".json") || texts.contains(name) || !is_file(path)) continue;
      const std::string own_folder = join_path(options_.soc, stem_of(name));
      try {
        const KernelList config = read_op_config(read_file(path));
        if (!config.items.empty() && is_within(config.items.front().json, own_folder)) {
          outputs_.remove(path);
        }
      } catch (const FormatError&) {
        continue;  // Not a config that indexing wrote.
      }
    }
  }

  const IndexOptions& options_;
  Outputs& outputs_;
  Report& report_;
  std::string prefix_;
  Entries jsons_;
  std::vector<std::optional<IndexedKernel>> kernels_;
};

}  // namespace

IndexSummary index_socs(const std::vector<IndexOptions>& socs, Report& report,
                        const std::function<void()>& before_changing) {
  Strings folders;
  for (const IndexOptions& options : socs) {
    require_soc_folder(options);
    folders.insert(folders.end(), {options.folder, options.output_folder});
  }
  Outputs outputs(folders);
  IndexSummary summary;
  for (const IndexOptions& options : socs) SocIndexer(options, outputs, report).run(summary);
  report.stop_on_errors();
  if (before_changing && outputs.has_pending()) before_changing();
  summary.changed = outputs.commit();
  return summary;
}

}  // namespace opkg
