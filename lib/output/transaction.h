#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "output/change.h"
#include "output/flusher.h"
#include "output/ownership.h"
#include "output/temporaries.h"

namespace opkg {

struct ChangedPath {
  std::string path;
  bool was_removed = false;
};

// Returns "updated PATH" or "removed PATH".
std::string change_line(const ChangedPath& change);

// The only code that changes or removes a user's file.
//
// A job plans its changes here, and their new content is written under temporary names. commit()
// then makes all of them or none. Each change is fixed as a creation, a replacement or a removal
// when it is planned, together with what the job saw at that path. If the path has changed by the
// time of the commit, the transaction fails, and never does something else instead.
//
// What is replaced keeps its owner, group and mode.
//
// Planning may be done from any thread, except where a method says otherwise. Two changes to one
// real path are refused.
class Transaction {
 public:
  // Reads a planned file's new bytes, until the commit. It is null if the file has them already.
  using NewContent = std::shared_ptr<const Content>;

  // Creates and locks the folders, and clears up after runs that were killed there. `worth` is that
  // of the job's outputs. Files that it edits or sets aside are always data.
  explicit Transaction(const Strings& folders, Worth worth = Worth::product);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  // These three are for a file that the job has read, or has found missing.
  NewContent create(const std::string& path, Bytes content);
  NewContent replace(const std::string& path, const FileStamp& as_read, Bytes content);
  void remove(const std::string& path, const FileStamp& as_read);
  // The job wants the file as it is, so no other change may name it.
  void keep(const std::string& path);

  // These are for an output, whose old content does not matter. They look at the path now, and
  // plan to create or to replace it. A file that has the new content already is left untouched.
  NewContent write(const std::string& path, Bytes content);
  NewContent write(const std::string& path, const PieceFeed& content);
  const File& open(const std::string& path, bool executable = false);

  // These two return an empty folder, which the job fills and which then takes the place of `path`.
  // `home` is a locked folder above `path`. A new file that replaces an old one takes the old mode,
  // plus those bits of `needs` that it has itself.
  std::string create_tree(const std::string& path, const std::string& home);
  std::string replace_tree(const std::string& path, const std::string& home,
                           std::span<const Entry> as_listed, mode_t needs = S_IXUSR);
  // Removes a folder. This happens after the new files are in place, so that a kill cannot lose the
  // files that were set aside from it.
  void remove_tree(const std::string& path, const std::string& home,
                   std::span<const Entry> as_listed);
  // Removes a link itself, whatever it leads to.
  void remove_link(const std::string& path);

  // Plans the new folder `kept.folder` with links to these files, or copies of them. It is in place
  // before any folder is replaced or removed. Call this from one thread only.
  void set_aside(KeptFiles kept, const Entries& files, const Entries& empty_folders = {});
  // Returns all that was set aside so far, including files from the leftovers of killed runs.
  const std::vector<KeptFiles>& kept() const { return kept_; }

  // Creates a further folder inside a locked one. Call this from one thread only.
  void create_folder(const std::string& path) { lock_.create(path); }

  // Makes all the planned changes, and returns them sorted by path. `target` is the output by whose
  // time a build tool judges whether the job is done. It takes its place last, so that a run which
  // is killed half way counts as not done.
  std::vector<ChangedPath> commit(const std::string& target = {});

 private:
  struct OpenFile {
    Change* change;
    File file;
  };
  struct NewTree {
    const Change* change;
    mode_t needs;
  };
  // For each name in one real folder, how the job spelled that folder.
  using Claims = std::unordered_map<std::string, const std::string*>;

  void sort_out_leftovers(const std::string& folder);
  void claim(const std::string& path);
  Change& plan(Change::Action action, bool is_folder, Worth worth, const std::string& path,
               const std::string& home, const Change::Seen& seen);
  NewContent plan_text(const std::string& path, const std::optional<struct stat>& old, Worth worth,
                       const PieceFeed& content);
  void finish_writing(Change& change, File file);
  std::vector<Change*> finish_planning();
  void roll_back(const std::string& cause);
  void discard() noexcept;

  FolderLock lock_;
  Temporaries temporaries_;
  Worth worth_;
  std::mutex mutex_;
  std::deque<Change> changes_;
  std::deque<OpenFile> open_files_;
  Flusher flusher_;
  std::vector<NewTree> replacing_trees_;
  std::vector<KeptFiles> kept_;
  std::map<FileId, Claims> claims_;
  std::unordered_map<std::string, Claims*> claims_by_spelling_;
  bool is_committed_ = false;
};

}  // namespace opkg
