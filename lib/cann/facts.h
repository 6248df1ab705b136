#pragma once

#include <any>
#include <mutex>
#include <set>
#include <unordered_set>
#include <variant>

#include "cann/api_header.h"
#include "cann/kernel_files.h"
#include "cann/kernel_lists.h"
#include "cann/layout.h"
#include "elfembed/dynamic_library.h"
#include "package/package.h"

namespace opkg {

struct LibraryFacts {
  DynamicLibrary library;
  // Those of the package's op types and SoCs that it holds as C strings. What a library registers
  // cannot be seen without running it, but it cannot register an op that it does not name.
  std::set<std::string, std::less<>> names;
  // What its imports show. A library that shows neither may still have tiling.
  bool registers_tiling = false;
  bool has_only_apis = false;
};

// Stands in for the facts of a file that is not what its place says it is.
struct Damage {
  std::string cause;
  bool is_cut_short = false;
};

// All of an ELF file. Of any other, which may be huge, it gives enough to say what that is instead.
Bytes elf_or_start(const FileBytes& file);

// What each of a package's files says, boiled down so far that all of it fits in memory. The
// operators, the model of CANN's loaders and the checks read this, and not the files.
//
// The declarations are read at once, since they say which ops there are. The rest is learned as a
// pass meets each file. A file that is unreadable or not yet met has no facts.
class PackageFacts {
 public:
  using FileFacts = std::variant<std::monostate, Damage, KernelJson, KernelObject, Summary,
                                 OpConfig, OpsInfo, AicpuConfig, LibraryFacts, ApiHeader>;
  struct Problem {
    const Entry* file;
    std::string cause;
  };

  explicit PackageFacts(const Package& package);

  Role role_of(const Entry& entry) const;

  // From any thread, once for each entry. `recall` takes what an earlier run learned.
  void learn(const Entry& entry, const FileBytes& bytes);
  void recall(const Entry& entry, FileFacts facts);
  // A pass of its own over the files in these roles, for a job that checks nothing.
  void learn_all(std::initializer_list<Role> roles);

  bool knows(const Entry& entry) const { return facts_[index_of(entry)].has_value(); }
  template <typename Facts>
  const Facts* of(const Entry& entry) const {
    return std::any_cast<Facts>(&facts_[index_of(entry)]);
  }

  const Package& package() const { return package_; }
  // The linked library that the package was read from, or null.
  const DynamicLibrary* own_library() const { return own_library_ ? &*own_library_ : nullptr; }
  // The types of the ops that the package declares, for any SoC or for AICPU, with repeats.
  Strings declared_types() const;
  // The declared ops whose kernels belong in a folder of this name. Usually there is one.
  std::span<const std::string_view> ops_of_folder(std::string_view folder) const;
  // The files that are damaged, or that it could not read by itself.
  std::vector<Problem> problems() const;

 private:
  size_t index_of(const Entry& entry) const { return &entry - package_.entries.data(); }
  void learn_now(const Entry& entry);
  void learn_declarations();
  void learn_undeclared_ops();
  FileFacts examine(const Entry& entry, const FileBytes& bytes) const;
  LibraryFacts examine_library(Bytes bytes) const;

  const Package& package_;
  // A variant would give every file the room of the largest kind.
  std::vector<std::any> facts_;
  std::optional<DynamicLibrary> own_library_;
  std::vector<Problem> unreadable_;
  std::map<std::string, std::vector<std::string_view>> ops_by_loose_folder_;
  // What to look for in each host library.
  std::set<std::string, std::less<>> names_;
};

}  // namespace opkg
