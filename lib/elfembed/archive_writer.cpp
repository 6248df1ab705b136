#include "elfembed/archive_writer.h"

#include <bit>
#include <mutex>
#include <unordered_map>

#include "base/binary.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "elfembed/table_object.h"

namespace opkg {
namespace {

// A slot that is larger than this is never held in memory whole. Every group is smaller.
constexpr uint64_t kLargestHeldSlot = uint64_t{4} << 20;

}  // namespace

ArchiveWriter::ArchiveWriter(const File& file, Manifest plan, Platform platform,
                             const std::optional<Grouping>& grouping)
    : file_(file),
      manifest_(std::move(plan)),
      plan_(manifest_, platform, grouping),
      machine_(static_cast<uint16_t>(platform)),
      workers_(worker_count(), Worker{WriteBuffer(file)}),
      contents_(slots().size()),
      originals_(slots().size()) {
  file_.reserve(plan_.size());
}

std::string ArchiveWriter::archive_map() const {
  BinaryWriter out;
  out.reserve(sizeof(uint64_t) + (slots().size() * sizeof(EarlierSlot)));
  out.u64(slots().size());
  for (size_t slot = 0; slot < slots().size(); ++slot) {
    out.raw(contents_[slot].key.bytes());
    out.u64(contents_[slot].repeats);
    out.u64(slots()[slot].offset);
    out.u64(slots()[slot].size);
  }
  return std::move(out).bytes();
}

void ArchiveWriter::start_copying(const File& earlier, Bytes archive_map,
                                  const std::function<const Digest*(size_t)>& known) {
  earlier_ = &earlier;
  BinaryReader in(archive_map);
  for (uint64_t left = in.u64(); left > 0; --left) {
    earlier_slots_.push_back({in.digest(), in.u64(), in.u64(), in.u64()});
  }
  std::unordered_map<Bytes, const EarlierSlot*> by_key(earlier_slots_.size());
  for (const EarlierSlot& slot : earlier_slots_) by_key.emplace(slot.key.bytes(), &slot);
  parallel_for(slots().size(), [&](size_t, size_t index) {
    for (const size_t file : slots()[index].files) {
      const Digest* const digest = known(file);
      if (digest == nullptr) return;
      manifest_.files[file].digest = *digest;
    }
    const auto found = by_key.find(plan_.key_of(slots()[index]).bytes());
    if (found == by_key.end()) return;
    const EarlierSlot* const same = originals_[index] = found->second;
    contents_[index] = {.is_written = true, .key = same->key, .repeats = same->repeats};
  });
  copying_ = start_task([this] { copy_slots(); });
}

// Linux serializes the writes to one file, so two threads are enough: one reads while the other
// writes. copy_file_range is slower once an edit has shifted the bytes within their pages.
void ArchiveWriter::copy_slots() const {
  constexpr uint64_t kLargestRun = uint64_t{512} << 10;
  std::mutex mutex;
  size_t next = 0;
  // Returns the next slots that lie in a row in both archives, as a range of indexes.
  const auto take_run = [&] {
    const std::scoped_lock lock(mutex);
    while (next < slots().size() && !is_copied(next)) ++next;
    const size_t first = next;
    for (uint64_t size = 0; next < slots().size() && is_copied(next) && size < kLargestRun &&
                            originals_[next]->offset == originals_[first]->offset + size;) {
      size += slots()[next++].size;
    }
    return std::pair(first, next);
  };
  const auto copy_runs = [&] {
    SlotReader reader;
    for (auto run = take_run(); run.first < run.second; run = take_run()) {
      uint64_t size = 0;
      std::vector<ArchivePlan::Member> members;
      for (size_t index = run.first; index < run.second; ++index) {
        append(members, plan_.members_of(slots()[index], originals_[index]->repeats));
        size += slots()[index].size;
      }
      // Only the last slot of a run can be large, so all the headers lie in the first part.
      const uint64_t start = originals_[run.first]->offset;
      const uint64_t target = members.front().offset;
      for (uint64_t done = 0; done < size; done += kLargestHeldSlot + kLargestRun) {
        reader.read(*earlier_, start + done, std::min(size - done, kLargestHeldSlot + kLargestRun));
        file_.write_at(target + done, reader.with_headers(members));
        members.clear();
      }
    }
  };
  run_both(copy_runs, copy_runs);
}

std::optional<Bytes> ArchiveWriter::recall(size_t worker_number, size_t file) {
  Worker& worker = workers_[worker_number];
  const size_t index = plan_.slot_of(file);
  const Slot& slot = slots()[index];
  const bool is_held = is_copied(index) && slot.size <= kLargestHeldSlot;
  if (file == slot.files.front()) {
    worker.added = 0;
    worker.group.clear();
    worker.reader.release();
    if (is_held) worker.reader.read(*earlier_, originals_[index]->offset, slot.size);
  }
  if (!is_held) return std::nullopt;
  return worker.reader.get(manifest_.files[file]);
}

void ArchiveWriter::add(size_t worker_number, size_t file, const FileBytes& bytes,
                        const Digest& digest) {
  Worker& worker = workers_[worker_number];
  const size_t index = plan_.slot_of(file);
  const Slot& slot = slots()[index];
  if (is_copied(index)) return;
  manifest_.files[file].digest = digest;
  if (slot.is_group()) worker.group.add(plan_.object_for(file), bytes.whole());
  // If a file could not be read, the slot is never written, and the job fails.
  if (++worker.added < slot.files.size()) return;
  write_member(slot, worker.out, [&] {
    if (slot.is_group()) {
      worker.group.write(worker.out);
    } else {
      worker.objects.write(plan_.object_for(file), bytes, worker.out);
    }
  });
  contents_[index] = {.is_written = true, .key = plan_.key_of(slot)};
}

void ArchiveWriter::write_member(const ArchivePlan::Member& member, WriteBuffer& out,
                                 const std::function<void()>& write_object) const {
  out.seek(member.offset);
  out.write(ArchivePlan::header(member));
  parsing(file_.name(), write_object);
  const uint64_t end = member.offset + member.size;
  if (out.position() > end) {
    throw Error(file_.name(), "LLVM made an object larger than planned",
                "this is a bug in opkg; please report it");
  }
  out.write(std::string(end - out.position(), '\0'));
}

// A linker takes a member whole, so a file that two groups hold would be linked twice. The later
// copy, a repeat, therefore moves to a second member, which is linked only if its aliases are used.
// Repeats are known only after all files are hashed. They are few unless two SoCs share their
// kernels.
std::vector<uint64_t> ArchiveWriter::find_repeats() const {
  std::vector<uint64_t> repeats(slots().size());
  if (slots().size() == manifest_.files.size()) return repeats;
  using FirstSlots = std::unordered_map<Bytes, size_t>;
  FirstSlots of_writable(manifest_.files.size());
  FirstSlots of_others(manifest_.files.size());
  for (size_t slot = 0; slot < slots().size(); ++slot) {
    const std::vector<size_t>& files = slots()[slot].files;
    for (size_t at = 0; at < files.size(); ++at) {
      const ManifestFile& file = manifest_.files[files[at]];
      FirstSlots& first_slots = file.writable ? of_writable : of_others;
      if (first_slots.try_emplace(file.digest.bytes(), slot).first->second != slot) {
        repeats[slot] |= uint64_t{1} << at;
      }
    }
    const bool are_all = static_cast<size_t>(std::popcount(repeats[slot])) == files.size();
    if (are_all || !contents_[slot].is_written) repeats[slot] = 0;
  }
  return repeats;
}

void ArchiveWriter::split(size_t index, uint64_t repeats, Worker& worker) {
  const Slot& slot = slots()[index];
  worker.reader.read(file_, slot.offset, slot.size);
  for (const ArchivePlan::Member& member : plan_.members_of(slot, repeats)) {
    worker.group.clear();
    for (const size_t file : member.files) {
      worker.group.add(plan_.object_for(file), worker.reader.get(manifest_.files[file]));
    }
    write_member(member, worker.out, [&] { worker.group.write(worker.out); });
  }
  contents_[index].repeats = repeats;
}

void ArchiveWriter::complete_manifest() {
  encoded_manifest_ = encode_manifest(manifest_);
  manifest_symbol_ = opkg::manifest_symbol(encoded_manifest_);
}

std::vector<uint64_t> ArchiveWriter::split_off_repeats() {
  if (copying_.valid()) {
    progress.begin("copying", 0);
    copying_.get();
  }
  for (Worker& worker : workers_) worker.out.flush();
  std::vector<uint64_t> repeats = find_repeats();
  parallel_for(slots().size(), [&](size_t worker, size_t slot) {
    if (repeats[slot] != contents_[slot].repeats) split(slot, repeats[slot], workers_[worker]);
  });
  for (Worker& worker : workers_) worker.out.flush();
  workers_.clear();
  return repeats;
}

void ArchiveWriter::finish(const std::vector<Table>& tables) {
  const bool is_registry = manifest_.kind == ArchiveKind::registry;
  std::vector<ArchivePlan::Member> members;
  ArchivePlan::Roots roots;
  uint64_t offset = plan_.size();
  for (const auto& [symbol, files] : tables) {
    const uint64_t size = ArchivePlan::kHeaderSize + table_object_bound(manifest_, files);
    members.push_back({{}, offset, size, plan_.table_name(members.size())});
    roots.emplace_back(symbol, offset);
    offset += size;
  }
  const auto write_tables = [&] {
    WriteBuffer out(file_);
    for (size_t index = 0; index < members.size(); ++index) {
      const TableRoot root{machine_, tables[index].symbol, is_registry ? manifest_symbol_ : "",
                           manifest_size()};
      write_member(members[index], out,
                   [&] { write_table_object(root, manifest_, tables[index].files, out); });
    }
    out.flush();
  };
  run_both(write_tables, [&] {
    const std::vector<uint64_t> repeats = split_off_repeats();
    WriteBuffer out(file_);
    write_member(plan_.manifest_member(), out, [&] {
      ObjectWriter().write(plan_.manifest_object(manifest_symbol_), Bytes(encoded_manifest_), out);
    });
    out.flush();
    plan_.write_front(file_, repeats, manifest_symbol_, roots);
  });
}

}  // namespace opkg
