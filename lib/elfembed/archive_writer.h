#pragma once

#include <functional>
#include <future>

#include "elfembed/archive_plan.h"
#include "elfembed/objects.h"
#include "elfembed/slot_reader.h"

namespace opkg {

// Writes a static library whose objects hold a package's files, so that linking it embeds them. An
// ArchivePlan gives each object a slot at a fixed offset, so any thread can write any slot, and the
// archive is never in memory whole, as it would be with llvm::writeArchive. A slot whose files have
// not changed is copied from the previous archive.
class ArchiveWriter {
 public:
  struct Table {
    std::string symbol;
    std::span<const size_t> files;  // of its rows
  };

  // `plan` lists the files, without their digests.
  ArchiveWriter(const File& file, Manifest plan, Platform platform,
                const std::optional<Grouping>& grouping);

  // Starts copying the unchanged slots, on another thread. `earlier` is the previous archive, which
  // must be unmodified and must outlive the writer, and `archive_map` is what archive_map() gave
  // when it was written. `known` gives the digest of each file that has not changed since, and null
  // for any other.
  void start_copying(const File& earlier, Bytes archive_map,
                     const std::function<const Digest*(size_t)>& known);

  // One worker must handle all the files of a slot, in order. For each it calls recall() and then
  // add(). recall() gives the file's bytes from the previous archive if the slot is copied and is
  // not a large one. A worker may skip a copied slot altogether.
  const std::vector<ArchivePlan::Slot>& slots() const { return plan_.slots(); }
  bool is_copied(size_t slot) const { return originals_[slot] != nullptr; }
  std::optional<Bytes> recall(size_t worker, size_t file);
  void add(size_t worker, size_t file, const FileBytes& bytes, const Digest& digest);

  // Call this after the last file. The manifest and its symbol are then final.
  void complete_manifest();
  // Writes the manifest, the symbol index and, for a grouped archive, these tables.
  void finish(const std::vector<Table>& tables);

  // What a later run needs to find its slots in this archive.
  std::string archive_map() const;
  const Manifest& manifest() const { return manifest_; }
  const std::string& manifest_symbol() const { return manifest_symbol_; }
  uint64_t manifest_size() const { return plan_.manifest_size(); }

 private:
  using Slot = ArchivePlan::Slot;
  struct Content {
    bool is_written = false;
    Digest key;  // by ArchivePlan::key_of()
    uint64_t repeats = 0;
  };
  struct EarlierSlot {
    Digest key;
    uint64_t repeats;
    uint64_t offset;
    uint64_t size;
  };
  struct Worker {
    WriteBuffer out;
    SlotReader reader;
    ObjectWriter objects;
    GroupObject group;
    size_t added = 0;  // of the slot's files
  };

  void copy_slots() const;
  void write_member(const ArchivePlan::Member& member, WriteBuffer& out,
                    const std::function<void()>& write_object) const;
  std::vector<uint64_t> find_repeats() const;
  void split(size_t index, uint64_t repeats, Worker& worker);
  std::vector<uint64_t> split_off_repeats();

  const File& file_;
  Manifest manifest_;
  ArchivePlan plan_;
  uint16_t machine_;
  std::string encoded_manifest_;
  std::string manifest_symbol_;
  std::vector<Worker> workers_;
  std::vector<Content> contents_;  // of each slot
  const File* earlier_ = nullptr;
  std::vector<EarlierSlot> earlier_slots_;
  std::vector<const EarlierSlot*> originals_;  // of each slot that is copied
  std::future<void> copying_;                  // last, so that it ends before what it reads
};

}  // namespace opkg
