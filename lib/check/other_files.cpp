// The faults that no call of the package meets. Most lie in files that nothing opens, such as a
// kernel of an earlier build, and are only warnings. A few lie in files that the runtime opens
// whatever is called, and are errors.
#include "check/other_files.h"

#include "base/path.h"
#include "cann/lookup/steps.h"

namespace opkg {
namespace {

// The graph engine loads every library in these folders, and frameworks load the API's.
bool is_always_loaded(std::string_view path, Role role) {
  const std::string_view folder = parent_of(path);
  const bool is_in_cpu_folder = parent_of(folder).ends_with("/lib/linux");
  return path.ends_with(".so") &&
         (role != Role::host_library || path == kApiLibrary || is_in_cpu_folder ||
          is_one_of(folder, {"op_proto", kTilingFolder}));
}

class OtherFiles {
 public:
  OtherFiles(const PackageFacts& facts, const std::vector<bool>& is_reached, Failures& failures)
      : facts_(facts),
        entries_(facts.package().entries),
        is_reached_(is_reached),
        is_listed_(is_reached),
        failures_(failures) {}

  void run() {
    for (const Entry& file : entries_in(entries_, kConfigFolder)) look_at_index(file);
    for (const Entry& file : entries_) {
      const Role role = facts_.role_of(file);
      if (role == Role::kernel_json || role == Role::kernel_object) {
        if (!is_reached_[index_of(file)]) look_at_kernel(file, role);
      } else if (role == Role::ops_info) {
        add(parse_ops_info(facts_, file), true);
      } else if (is_library(role)) {
        add(load_library(facts_, file), is_always_loaded(file.path, role));
      } else {
        add(parse(facts_, file, Parser::strict), role == Role::aicpu_config);
      }
    }
  }

 private:
  size_t index_of(const Entry& file) const { return &file - entries_.data(); }

  void add(std::optional<Failure> failure, bool is_certain) {
    if (!failure) return;
    if (!is_certain) failure->weight = Failure::Weight::doubtful;
    failures_.add(std::move(*failure));
  }

  void look_at_index(const Entry& index) {
    const Location list = locate(index.path);
    if (const auto* const config = facts_.of<OpConfig>(index)) {
      for (const OpConfig::Item& item : config->items) follow(index, list, item.json);
    }
    const auto* const summary = facts_.of<Summary>(index);
    if (summary == nullptr) return;
    add(survive_summary(facts_, index), name_of(index.path) == kSummaryName);
    for (const auto& [type, op] : summary->ops) {
      for (const Summary::Item& item : op.items) {
        follow(index, list, item.object);
        follow(index, list, item.other_json);
      }
    }
  }

  void follow(const Entry& index, const Location& list, std::string_view named) {
    if (named.empty()) return;
    const std::string path = listed_kernel_path(list, named);
    // Lists tend to be in the order of their files.
    last_ = find_entry_near(entries_, path, last_);
    if (last_ != nullptr) {
      is_listed_[index_of(*last_)] = true;
    } else if (partner_of(path, nullptr) == nullptr) {
      add(failure_of(Fault::dangling, index,
                     format("it points at {}, which is not in the package", named)),
          false);
    }
  }

  // A kernel's JSON for its object, and the other way round.
  const Entry* partner_of(std::string_view path, const Entry* near) const {
    return find_entry_near(entries_, with_suffix(path, has_suffix(path, ".o") ? ".json" : ".o"),
                           near);
  }

  void look_at_kernel(const Entry& file, Role role) {
    const Entry* const partner = partner_of(file.path, &file);
    if (role == Role::kernel_json) {
      add(parse(facts_, file, Parser::strict), false);
      const auto* const kernel = facts_.of<KernelJson>(file);
      // Builds leave copies of configs and of kernels' JSONs outside the ops' folders.
      if (partner != nullptr || kernel == nullptr || !kernel->is_kernel() ||
          locate(file.path).op_folder.empty()) {
        return;
      }
      add(failure_of(Fault::object_missing, file,
                     format("its kernel {} is missing", kernel->object_name())),
          false);
      return;
    }
    const bool is_listed =
        is_listed_[index_of(file)] || (partner != nullptr && is_listed_[index_of(*partner)]);
    const auto* const kernel = partner != nullptr ? facts_.of<KernelJson>(*partner) : nullptr;
    auto failure = load_object(facts_, file, kernel, locate(file.path).soc);
    // A call that is not declared, or an API that asks for a rare mode, could still launch it.
    const bool would_run_amiss = failure && (failure->fault == Fault::hash_differs ||
                                             failure->fault == Fault::wrong_machine);
    add(std::move(failure), is_listed && would_run_amiss);
    if (partner == nullptr) {
      add(failure_of(Fault::json_missing, file, "no JSON describes this kernel"), false);
    } else if (!is_listed && !is_relocatable(file.path)) {
      add(failure_of(Fault::kernel_unlisted, *partner, "no index lists this kernel"), false);
    }
  }

  const PackageFacts& facts_;
  const Entries& entries_;
  const std::vector<bool>& is_reached_;
  std::vector<bool> is_listed_;
  Failures& failures_;
  const Entry* last_ = nullptr;
};

}  // namespace

void add_faults_of_other_files(const PackageFacts& facts, const std::vector<bool>& is_reached,
                               Failures& failures) {
  OtherFiles(facts, is_reached, failures).run();
}

}  // namespace opkg
