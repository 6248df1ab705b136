#include "pack/index.h"

#include <array>
#include <map>
#include <unordered_set>

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cann/contents.h"
#include "cann/index_files.h"
#include "cann/kernel_files.h"
#include "cann/kernel_lists.h"
#include "cann/layout.h"
#include "check/checker.h"
#include "output/transaction.h"
#include "package/pass.h"
#include "package/scan.h"

namespace opkg {
namespace {

bool is_hidden(std::string_view path) { return path.starts_with('.') || contains(path, "/."); }

// One of these keys shows that a JSON was meant to describe a kernel.
bool has_kernels_key(const Json& json) {
  return std::ranges::any_of(json.members(), [](const Json::Member& member) {
    return is_one_of(lower(member.key),
                     {"binfilename", "binfilesuffix", "supportinfo", "kernelname", "coretype"});
  });
}

// Real packages have copies of their index files among the kernels.
bool is_index_file(const Json& json) {
  return json.find("binList") != nullptr ||
         std::ranges::any_of(json.members(), [](const Json::Member& op) {
           return op.value.find("binaryList") != nullptr;
         });
}

// True if the index can name a kernel at this path. An index entry is <soc>/<op>/<name>. It may
// omit the old layout's bin/, or the category folder of CANN's built-in ops, but no other folder.
bool lies_in_op_folder(std::string_view path) {
  return parent_of(parent_of(path)) == "bin" ||
         locate(format("{}/soc/{}", kKernelFolder, path)).role == Role::kernel_json;
}

// Returns the input folder's path from the SoC's folder on, such as "ascend910b" or
// "ascend910b/bin".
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

// An output folder inside the SoC's is not read, so kernels in it would drop out of the index.
void require_no_kernels_in_output(const IndexOptions& options) {
  if (!is_folder(options.output_folder)) return;
  const std::string output = real_path(options.output_folder);
  const std::string input = real_path(options.folder);
  if (output == input || !is_within(output, input)) return;
  for (const Entry& file : scan_folder(options.output_folder).files) {
    const std::string suffix = suffix_of(file.path);
    if (suffix == ".o" || (suffix == ".json" && contains(read_start(file), "\"binFileName\""))) {
      throw Error(options.output_folder,
                  format("it holds the kernel {}, which the index would leave out", file.path),
                  "give -o a folder of its own, such as binary/config/<soc>");
    }
  }
}

// Indexes the kernels of one SoC. It reads each kernel's JSON, sets the filePath in it, and plans
// the index files in the transaction. The runtime cannot find a kernel that the index leaves out,
// so each such kernel is reported.
class SocIndexer {
 public:
  // `overlay` may be null.
  SocIndexer(const IndexOptions& options, Transaction& transaction, Overlay* overlay,
             Report& report)
      : options_(options),
        transaction_(transaction),
        overlay_(overlay),
        report_(report),
        prefix_(file_path_prefix(options)),
        is_output_the_socs_(options.owns_output_folder ||
                            real_path(options.output_folder) == real_path(options.folder)) {}

  IndexSummary run() {
    list_jsons();
    read_kernels();
    if (options_.range != OpRange::relocatable) {
      for (const IndexedKernel* const kernel : kernels_of(false)) {
        index_files_[kernel->op_folder + ".json"].kernels.push_back(kernel);
      }
      add_summary(kSummaryName, false);
    }
    if (options_.range != OpRange::normal) add_summary(kRelocatableSummaryName, true);
    report_left_out();
    if (options_.owns_output_folder) remove_stale(options_.output_folder);
    if (!options_.later_folder.empty()) remove_stale(options_.later_folder);
    return {.kernels = kernels_of(false).size() + kernels_of(true).size(),
            .outputs = write_index_files()};
  }

 private:
  struct IndexFile {
    std::vector<const IndexedKernel*> kernels;
    bool is_summary = false;
  };

  // Each text is made only when it is written. The summaries take longest, and so go first.
  Strings write_index_files() {
    Strings paths;
    std::vector<std::pair<std::string, const IndexFile*>> jobs;
    for (const auto& [name, file] : index_files_) {
      jobs.emplace_back(paths.emplace_back(join_path(options_.output_folder, name)), &file);
    }
    if (!is_output_the_socs_) {
      parallel_for(paths.size(), [&](size_t, size_t index) { require_own_index(paths[index]); });
    }
    const auto configs =
        std::ranges::stable_partition(jobs, [](const auto& job) { return job.second->is_summary; });
    const auto write = [&](size_t, size_t index) {
      const auto& [path, file] = jobs[index];
      const std::string text =
          (file->is_summary ? render_summary : render_op_config)(file->kernels);
      note_written(
          {.origin = path, .size = text.size(), .content = transaction_.write(path, text)});
    };
    parallel_for(jobs.size(), write, jobs.size() - configs.size());
    return paths;
  }

  // Refuses to overwrite a file that is not this SoC's index. A wrong -o could hit one, since an
  // op's definition has the same name as its config, and every SoC's index files have the same
  // names.
  void require_own_index(const std::string& path) const {
    if (!is_file(path)) return;
    const std::string text = read_start(disk_entry(path, ""));
    const bool is_index = contains(text, "\"binList\"") || contains(text, "\"binaryList\"");
    if (is_one_of(trim(text), {"", "{}"})) return;
    if (is_index && contains(text, format("\"{}/", options_.soc))) return;
    throw Error(path,
                format("cannot replace it: it is {}",
                       is_index ? "the index of another SoC" : "not an index file"),
                format("give -o a folder of its own, such as binary/config/{}", options_.soc));
  }

  void note_written(Entry file) {
    if (overlay_ == nullptr || file.content == nullptr) return;
    const std::scoped_lock lock(overlay_mutex_);
    overlay_->written.push_back(std::move(file));
  }

  void remove(const Entry& file) const {
    transaction_.remove(file.origin, file.stamp);
    if (overlay_ != nullptr) overlay_->removed.push_back(file.origin);
  }

  void list_jsons() {
    Scan scan = scan_folder(options_.folder, {.ignored = ids_of({options_.output_folder})});
    for (const Entry& folder : scan.empty_folders) {
      if (folder.path.empty() || is_hidden(folder.path) || options_.range == OpRange::relocatable) {
        continue;
      }
      report_.add(
          options_.skip_empty_ops ? kOpFolderEmpty : kOpFolderEmpty.at(Severity::error),
          {folder.origin}, "this op folder is empty",
          options_.skip_empty_ops
              ? ""
              : "look in the build log for why its kernels failed, or pass --skip-error ON");
    }
    // A JSON at the top is an earlier run's output, and is not read. An unreadable entry may be an
    // op's folder, so it goes to the pass, which reports it.
    for (Entry& file : scan.files) {
      const std::string suffix = suffix_of(file.path);
      const bool is_read =
          !file.problem.empty() || (!parent_of(file.path).empty() && suffix == ".json");
      if (is_read && !is_hidden(file.path)) {
        objects_.push_back(with_suffix(file.path, ".o"));
        jsons_.push_back(std::move(file));
      } else if (is_one_of(suffix, {".o", ".json"}) && file.problem.empty() &&
                 !is_litter(file.path)) {
        others_.push_back(std::move(file));
      }
    }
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

  bool is_in_range(const Entry& file) const {
    return options_.range != (is_relocatable(file.path) ? OpRange::normal : OpRange::relocatable);
  }

  void refuse(const Entry& file, std::string cause, std::string_view fix) const {
    report_.add(kKernelUnlisted, {file.origin}, std::move(cause), std::string(fix));
  }

  void warn(const Entry& file, std::string cause, std::string_view fix) const {
    report_.add(kKernelUnlisted.at(Severity::warning), {file.origin}, std::move(cause),
                std::string(fix));
  }

  void report_other_json(const Visit& file, const Json& json) {
    if (!is_in_range(file.entry)) return;
    if (has_kernels_key(json)) {
      refuse(file.entry,
             format("it has no {}, so it cannot be indexed",
                    json.find("binFileName") == nullptr ? "binFileName" : "supportInfo"),
             "build the kernel again, or remove its JSON and its object");
      return;
    }
    objects_[file.index].clear();
    // The compiler may keep a kernel's workspace sizes in <name>wk.json. In the old layout, its own
    // parameters lie in gen/.
    const std::string& path = file.entry.path;
    if (is_index_file(json) || path.ends_with("wk.json") || is_within(path, "gen")) return;
    warn(file.entry, "it describes no kernel, so it is not indexed",
         "move it out of the op's folder");
  }

  // Reports a kernel that the runtime would not find through its index entry.
  void report_wrong_entry(const Entry& file, const Json& json) const {
    if (!lies_in_op_folder(file.path)) {
      refuse(file, "it lies in a subfolder, and the index can name only <soc>/<op>/<file>",
             "move the kernel up into its op's folder, or remove it");
    }
    if (!options_.write_summaries || is_relocatable(file.path)) return;
    const std::string expected = format("{}.json", json["binFileName"].string());
    if (!json["supportInfo"]["simplifiedKey"].is_truthy()) {
      warn(file, "it has no simplifiedKey, so only its op's config lists it, and not the summary",
           "unless the op's API is hand-written, build the kernel again");
    } else if (name_of(file.path) != expected) {
      refuse(file, format("by its binFileName, the runtime looks for it as {}", expected),
             "give it that name, or remove it if it is a copy");
    }
  }

  // Reports the kernels that the index leaves out, such as an object that no JSON describes. A file
  // at the top is passed over if an op's folder has its namesake, since it is then only a stray
  // copy.
  void report_left_out() const {
    const std::unordered_set<std::string_view> described(objects_.begin(), objects_.end());
    std::unordered_set<std::string_view> stems;
    for (const Entry& json : jsons_) stems.insert(stem_of(json.path));
    for (const Entry& file : others_) {
      const bool is_at_top = parent_of(file.path).empty();
      if (described.contains(file.path) || index_files_.contains(file.path) || !is_in_range(file) ||
          (is_at_top && stems.contains(stem_of(file.path)))) {
        continue;
      }
      const bool is_object = suffix_of(file.path) == ".o";
      if (!is_object && !contains(read_start(file), "\"binFileName\"")) continue;
      if (is_object && !is_hidden(file.path)) {
        refuse(file, "no JSON in an op's folder describes this kernel, so it cannot be indexed",
               "build the kernel again, or remove it");
      } else {
        warn(file,
             format("it is {}, so it is not indexed",
                    is_hidden(file.path) ? "hidden" : "in no op's folder"),
             "move it to a plain name in its op's folder, or remove it");
      }
    }
  }

  void read_kernel(const Visit& file) {
    Json json = Json::parse(file.bytes.whole_json());
    if (!is_kernel_json(json)) {
      report_other_json(file, json);
      return;
    }
    if (is_in_range(file.entry)) {
      const auto core_type = core_type_number(json["coreType"].string(), options_.soc);
      if (!core_type) {
        report_.add(kCoreTypeInvalid, {file.entry.origin},
                    core_type_problem(json["coreType"].string()));
        return;
      }
      kernels_[file.index] =
          index_kernel(json, options_.soc, file.entry.path, *core_type, options_.write_summaries);
      objects_[file.index] = format("{}/{}{}", parent_of(file.entry.path),
                                    json["binFileName"].string(), json["binFileSuffix"].string());
      report_wrong_entry(file.entry, json);
    }
    if (options_.range == OpRange::relocatable) return;
    json.set("filePath", join_path(prefix_, file.entry.path));
    const std::string text = json.dump(1);
    const Entry& entry = file.entry;
    // A link stays a link, and its target is what changes.
    const std::string path = entry.link_target.empty() ? entry.origin : real_path(entry.origin);
    if (text == file.bytes.whole()) {
      transaction_.keep(path);
      return;
    }
    note_written({.origin = entry.origin,
                  .size = text.size(),
                  .executable = entry.executable,
                  .content = transaction_.replace(path, entry.stamp, text)});
  }

  std::vector<const IndexedKernel*> kernels_of(bool relocatable) const {
    std::vector<const IndexedKernel*> chosen;
    for (size_t index = 0; index < jsons_.size(); ++index) {
      const std::optional<IndexedKernel>& kernel = kernels_[index];
      if (kernel && is_relocatable(jsons_[index].path) == relocatable) chosen.push_back(&*kernel);
    }
    return chosen;
  }

  void add_summary(std::string_view name, bool relocatable) {
    const auto is_of_kind = [&](const Entry& json) {
      return is_relocatable(json.path) == relocatable;
    };
    if (!options_.write_summaries) return;
    if (std::ranges::any_of(jsons_, is_of_kind)) {
      index_files_[std::string(name)] = {kernels_of(relocatable), true};
    } else if (const std::string path = join_path(options_.output_folder, name);
               options_.owns_output_folder && is_file(path)) {
      remove(disk_entry(path, ""));
    }
  }

  // Removes the configs of ops that are gone, which would point to missing kernels.
  void remove_stale(const std::string& folder) const {
    if (options_.range == OpRange::relocatable) return;
    for (const std::string& name : list_folder(folder)) {
      const std::string path = join_path(folder, name);
      if (!name.ends_with(".json") || index_files_.contains(name) || !is_file(path)) continue;
      const std::string own_folder = join_path(options_.soc, stem_of(name));
      const Entry file = disk_entry(path, "");
      try {
        const OpConfig config = read_op_config(FileBytes(file).whole_json());
        if (!config.items.empty() && is_within(config.items.front().json, own_folder)) {
          remove(file);
        }
      } catch (const FormatError&) {
        continue;  // Not a config that indexing wrote.
      }
    }
  }

  const IndexOptions& options_;
  Transaction& transaction_;
  Overlay* overlay_;
  std::mutex overlay_mutex_;
  Report& report_;
  std::string prefix_;
  bool is_output_the_socs_;
  Entries jsons_;  // those that may be indexed
  // Objects, and the JSONs that are not read as kernels.
  Entries others_;
  // For each JSON, the path of its object. Such an object is either indexed or covered by a finding
  // on the JSON, so report_left_out() passes over it.
  Strings objects_;
  std::vector<std::optional<IndexedKernel>> kernels_;
  std::map<std::string, IndexFile> index_files_;  // by name
};

}  // namespace

IndexSummary index_soc(const IndexOptions& options, Report& report) {
  require_soc_folder(options);
  require_no_kernels_in_output(options);
  Strings folders = {options.folder, options.output_folder};
  if (!options.later_folder.empty()) folders.push_back(options.later_folder);
  Transaction transaction(folders);
  IndexSummary summary = SocIndexer(options, transaction, nullptr, report).run();
  report.stop_on_errors();
  summary.changed = transaction.commit();
  return summary;
}

void plan_index(const IndexOptions& options, Transaction& transaction, Overlay& overlay,
                Report& report) {
  require_soc_folder(options);
  SocIndexer(options, transaction, &overlay, report).run();
}

}  // namespace opkg
