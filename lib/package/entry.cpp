#include "package/entry.h"

#include "base/error.h"

namespace opkg {
namespace {

constexpr size_t kSmallestBuffer = size_t{64} << 10;

auto first_at_or_after(const Entries& entries, std::string_view path) {
  return std::ranges::lower_bound(entries, path, std::less(), &Entry::path);
}

// A stable sort that merges the sorted runs it finds. Entries come in few of those.
std::vector<size_t> sorted_order(const Entries& entries) {
  const auto is_before = [&](size_t left, size_t right) {
    return entries[left].path < entries[right].path;
  };
  std::vector<size_t> order(entries.size());
  std::vector<std::vector<size_t>::iterator> starts;
  for (auto place = order.begin(); place != order.end(); ++place) {
    *place = place - order.begin();
    if (*place == 0 || is_before(*place, *place - 1)) starts.push_back(place);
  }
  const auto start = [&](size_t run) { return run < starts.size() ? starts[run] : order.end(); };
  for (size_t width = 1; width < starts.size(); width *= 2) {
    for (size_t run = 0; run + width < starts.size(); run += 2 * width) {
      std::inplace_merge(start(run), start(run + width), start(run + (2 * width)), is_before);
    }
  }
  return order;
}

}  // namespace

Entry generated_entry(std::string path, std::string content) {
  Entry entry{.path = std::move(path), .size = content.size()};
  entry.origin = entry.path;
  entry.content = content_of(std::move(content));
  return entry;
}

void sort_by_path(Entries& entries) {
  if (std::ranges::is_sorted(entries, {}, &Entry::path)) return;
  // Entries are large: order their indexes, then move each entry once, in place.
  std::vector<size_t> order = sorted_order(entries);
  for (size_t start = 0; start < order.size(); ++start) {
    if (order[start] == start) continue;
    Entry displaced = std::move(entries[start]);
    size_t hole = start;
    while (order[hole] != start) {
      entries[hole] = std::move(entries[order[hole]]);
      const size_t next = order[hole];
      order[hole] = hole;
      hole = next;
    }
    entries[hole] = std::move(displaced);
    order[hole] = hole;
  }
}

const Entry* find_entry(const Entries& entries, std::string_view path) {
  const auto found = first_at_or_after(entries, path);
  return found != entries.end() && found->path == path ? &*found : nullptr;
}

const Entry* find_entry_near(const Entries& entries, std::string_view path, const Entry* near) {
  const ptrdiff_t middle = near == nullptr ? 0 : near - entries.data();
  for (const ptrdiff_t place : {middle + 1, middle + 2, middle - 1, middle + 3}) {
    if (place >= 0 && place < std::ssize(entries) && entries[place].path == path) {
      return &entries[place];
    }
  }
  return find_entry(entries, path);
}

std::span<const Entry> entries_in(const Entries& entries, std::string_view folder) {
  if (folder.empty()) return entries;
  // '0' is the character after '/'.
  return {first_at_or_after(entries, std::string(folder) + '/'),
          first_at_or_after(entries, std::string(folder) + '0')};
}

uint64_t total_size(const Entries& entries) {
  uint64_t total = 0;
  for (const Entry& entry : entries) total += entry.size;
  return total;
}

Bytes EntryReader::read(const Entry& entry) {
  if (!entry.problem.empty()) throw Error(entry.origin, entry.problem);
  if (!buffer_ || entry.size > capacity_) {
    release();
    const size_t capacity = std::max<size_t>(entry.size, kSmallestBuffer);
    buffer_.reset(static_cast<char*>(::operator new(capacity)));
    capacity_ = capacity;
  }
  const Bytes bytes(buffer_.get(), entry.size);
  entry.content->read(entry, buffer_.get());
  if (entry.expected_digest && digest_of(bytes) != *entry.expected_digest) {
    throw Error(entry.origin, "it is damaged: its bytes differ from the manifest's hash",
                "get or build the package again");
  }
  if (entry.patch != nullptr) entry.patch({buffer_.get(), entry.size});
  return bytes;
}

void EntryReader::release() {
  buffer_.reset();
  capacity_ = 0;
}

std::string read_entry(const Entry& entry) { return std::string(EntryReader().read(entry)); }

bool have_same_content(const Entry& first, const Entry& second) {
  return first.size == second.size && EntryReader().read(first) == EntryReader().read(second);
}

}  // namespace opkg
