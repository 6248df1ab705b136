#pragma once

#include <atomic>

#include "output/build_state.h"
#include "output/transaction.h"
#include "package/package.h"
#include "package/pass.h"

namespace opkg {

// Decides whether a job has anything to do, and remembers what it did.
//
// Its state is only a cache: it is written last, and if it is lost or damaged the job runs again.
// A file whose stamp is as recorded counts as unchanged without being read. Any other is hashed.
class Rebuild {
 public:
  Rebuild(std::string state_path, const Package& package);

  // Holds the package and the outputs against the last run's. `settings` is everything but the
  // files that the outputs or the findings depend on.
  void compare(const Strings& settings);

  bool is_needed() const { return !reason_.empty(); }
  // The first one found.
  const std::string& reason() const { return reason_; }
  void require(std::string reason);

  // The record of an input that is as it was, or null.
  const BuildState::Input* unchanged(size_t index) const;
  // The last run's inputs, if it had the same settings and paths as this one. Else none.
  std::span<const BuildState::Input> same_paths_before() const;
  // True if an output that now has the stamp `now` cannot have changed since it was recorded.
  bool trusts_output(const FileStamp& recorded, const FileStamp& now) const;
  // One output of the last run, open until save(). Null unless it is still as that run left it.
  const File* open_earlier(const std::string& path);

  // What the job wants to remember from one run to the next. It holds while the outputs do.
  const std::string& memo() const { return next_.memo; }
  void set_memo(std::string memo) { next_.memo = std::move(memo); }

  // These two may be called from any thread.
  void note_read(const Visit& file, const Digest& digest);
  void note_staged(size_t index, const FileStamp& stamp);

  // For a run that would find nothing new: repeats the last run's warnings, and gives its outputs.
  Strings replay(Report& report) const;

  // After the outputs are committed. `findings` are those that only reading the files shows.
  void save(Transaction& transaction, const Strings& output_paths, const Report& findings);

 private:
  void compare_inputs();
  void compare_outputs();

  std::string state_path_;
  const Package& package_;
  const Entries& entries_;
  BuildState last_;
  BuildState next_;
  bool same_boot_ = false;
  std::vector<const BuildState::Input*> unchanged_;
  std::optional<File> earlier_;
  std::string reason_;
  std::atomic<bool> has_new_stamps_{false};
};

}  // namespace opkg
