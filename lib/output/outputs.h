#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "output/folder_lock.h"

namespace opkg {

// The only code that changes what the user sees. Everything is written under a temporary name,
// and takes its place in commit(); without a commit, nothing has changed.
class Outputs {
 public:
  // A build product can be made again after a power cut, and flushing it costs more than the job.
  enum class Flush : uint8_t { no, yes };

  explicit Outputs(const Strings& folders, Flush flush = Flush::no);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  const File& file(const std::string& path, bool executable = false);
  // May be called from any thread, and holds no descriptor afterwards.
  void text(const std::string& path, Bytes content);
  // Returns an empty folder inside the locked folder `home`, which will replace `path` whole.
  std::string tree(const std::string& path, const std::string& home);
  void remove(const std::string& path);
  void create_folder(const std::string& path) { lock_.create(path); }

  bool has_pending() const { return !pending_.empty(); }

  // Returns the paths that changed; a file that already has its content is left untouched.
  // If one cannot be put in place, the others are put back.
  Strings commit();

 private:
  enum class Kind : uint8_t { file, tree, removal };
  struct Pending {
    Kind kind;
    std::string path;
    std::string temporary;  // after the swap, it holds what was replaced
    std::optional<File> file;
    bool is_placed = false;
  };

  Pending& add(Kind kind, const std::string& path, const std::string& folder);
  void finish_writing(File& file) const;
  static void swap_into_place(const Pending& pending);
  void discard_temporaries() noexcept;

  FolderLock lock_;
  Flush flush_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
  uint64_t next_number_ = 0;
};

}  // namespace opkg
