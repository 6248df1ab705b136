#pragma once

#include <atomic>

#include "output/build_state.h"
#include "output/transaction.h"
#include "package/package.h"
#include "package/pass.h"

namespace opkg {

// Decides whether a job has anything to do, and remembers what it did.
//
// A build runs opkg every time, and mostly nothing has changed. So each run saves the stamp and
// digest of every input, and the stamp of every output. In the next run, an input whose stamp is as
// recorded counts as unchanged without being read, and any other is hashed. The state is only a
// cache: it is written last, and if it is lost or damaged the job runs again.
class Rebuild {
 public:
  Rebuild(std::string state_path, const Package& package);

  // Compares the package and the outputs with the last run's. `settings` must hold everything,
  // apart from the files, on which the outputs or the findings depend.
  void compare(const Strings& settings);

  bool is_needed() const { return !reason_.empty(); }
  // Returns the first reason for a rebuild that was found.
  const std::string& reason() const { return reason_; }
  void require(std::string reason);

  // The state that the last run saved, whatever its options were. It is empty if there is none.
  const BuildState& last() const { return last_; }
  // Returns the last run's record of this input if it is unchanged, and null otherwise.
  const BuildState::Input* unchanged(size_t index) const;
  // True if an output that now has the stamp `now` cannot have changed since it was recorded.
  bool trusts_output(const FileStamp& recorded, const FileStamp& now) const;
  // Opens an output of the last run, which stays open until save(). Returns null unless the file is
  // still as that run left it.
  const File* open_earlier(const std::string& path);

  // Where each member lies in the archive, so that the next run can copy the unchanged ones. It is
  // valid only while the outputs are unchanged.
  const std::string& archive_map() const { return next_.archive_map; }
  void set_archive_map(std::string map) { next_.archive_map = std::move(map); }

  // What the checks learnt from each file, so that the next run need not read it again. The facts
  // lie in a file of their own, which a run with nothing to do never opens. The job must itself
  // make sure that they are whole, and still hold.
  std::string kept_facts_path() const;
  // Of an input that is unchanged, or was read.
  const Digest& digest(size_t index) const { return next_.inputs[index].digest; }

  // These two may be called from any thread.
  void note_read(const Visit& file, const Digest& digest);
  void note_staged(size_t index, const FileStamp& stamp);

  // Adds the last run's findings to the report, and returns the paths of its outputs. A run that
  // would find nothing new calls this in place of the checks.
  Strings replay(Report& report) const;

  // Saves the state. Call it after the outputs are committed. `findings` are those that came from
  // reading the files, which a run with nothing to do must repeat. `save_facts` may add the file at
  // kept_facts_path() to the transaction.
  void save(Transaction& transaction, const Strings& output_paths, const Report& findings,
            const std::function<void()>& save_facts);

 private:
  void compare_inputs();
  void compare_outputs();
  void complete_state(const Strings& output_paths, const Report& findings);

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
