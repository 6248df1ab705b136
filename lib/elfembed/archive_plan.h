#pragma once

#include <optional>
#include <vector>

#include "base/platform.h"
#include "elfembed/manifest.h"
#include "elfembed/objects.h"

namespace opkg {

// Asks for a grouped archive, in which many files share one object and the tables are members too.
struct Grouping {
  // One for each file. Files share an object only if their keys are equal.
  Strings keys;
  size_t most_tables = 0;
};

// Where everything lies in a GNU ar archive: the symbol index, the members' names, a slot for each
// object, the manifest, and then any tables. All of it follows from the files' paths and sizes, so
// threads fill the slots in any order and the bytes come out the same.
class ArchivePlan {
 public:
  static constexpr uint64_t kHeaderSize = 60;
  // Where a member's header holds the member's size.
  static constexpr size_t kSizePlace = 48;
  static constexpr size_t kSizeDigits = 10;

  struct Member {
    std::vector<size_t> files;
    uint64_t offset = 0;
    uint64_t size = 0;  // with its header
    uint64_t name = 0;  // its place among the names
  };
  // The room that is reserved for one member. The slot of a group is large enough for the group to
  // be split into two members.
  struct Slot : Member {
    uint64_t second_name = 0;

    bool is_group() const { return files.size() > 1; }
  };

  // Each table's symbol, and the offset of its member.
  using Roots = std::vector<std::pair<std::string, uint64_t>>;

  // The files' digests may be filled in later.
  ArchivePlan(const Manifest& manifest, Platform platform, const std::optional<Grouping>& grouping);

  const std::vector<Slot>& slots() const { return slots_; }
  size_t slot_of(size_t file) const { return slot_of_[file]; }
  const Member& manifest_member() const { return manifest_member_; }
  uint64_t manifest_size() const { return manifest_size_; }
  uint64_t table_name(size_t table) const { return table_names_.at(table); }
  // The archive's size without the tables.
  uint64_t size() const { return manifest_member_.offset + manifest_member_.size; }

  PayloadObject object_for(size_t file) const;
  // A hash of all that decides the slot's bytes, except how it is split.
  Digest key_of(const Slot& slot) const;
  PayloadObject manifest_object(std::string symbol) const;
  // The one or two members that fill a slot. The files whose bits are set in `repeats` go in the
  // second.
  std::vector<Member> members_of(const Slot& slot, uint64_t repeats) const;
  static std::string header(const Member& member);

  // Writes all that precedes the slots. `repeats` says how each slot is split.
  void write_front(const File& file, const std::vector<uint64_t>& repeats,
                   const std::string& manifest_symbol, const Roots& tables) const;

 private:
  void choose_aliases();
  std::string alias_of(size_t file) const;
  uint64_t alias_size(size_t file) const;
  void fill_slots(const std::optional<Grouping>& grouping);
  uint64_t add_name(std::string_view middle);
  void name_and_size_slots();
  void place_slots();
  uint64_t group_size(const std::vector<size_t>& files) const;
  uint64_t index_size() const;

  const Manifest& manifest_;
  uint16_t machine_;
  bool far_ = false;
  uint64_t manifest_size_;
  std::vector<bool> has_alias_;
  std::vector<Slot> slots_;
  std::vector<size_t> slot_of_;
  Member manifest_member_;
  std::vector<uint64_t> table_names_;

  std::string name_prefix_;
  std::string names_;
  uint64_t symbol_count_ = 0;  // without the tables
  uint64_t symbol_names_size_ = 0;
  uint64_t index_word_size_ = 4;
};

}  // namespace opkg
