#include "package/pass.h"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <numeric>
#include <ranges>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/progress.h"

namespace opkg {
namespace {

using Visitor = std::function<void(const Visit&)>;

// Each worker may keep a buffer for a small file. Larger files share one budget of memory, and a
// file that exceeds the whole budget is read in pieces.
constexpr uint64_t kSmallFile = uint64_t{256} << 10;
constexpr uint64_t kBudget = uint64_t{16} << 20;

struct Budget {
  std::mutex mutex;
  std::condition_variable freed;
  uint64_t in_use = 0;
};

// Holds a file's share of the budget. A file larger than the budget waits until no other has a
// share.
class Loan {
 public:
  Loan(Budget& budget, EntryReader& reader, uint64_t size)
      : budget_(budget), reader_(reader), size_(size > kSmallFile ? size : 0) {
    if (size_ == 0) return;
    std::unique_lock lock(budget_.mutex);
    budget_.freed.wait(lock,
                       [&] { return budget_.in_use == 0 || budget_.in_use + size_ <= kBudget; });
    budget_.in_use += size_;
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    if (size_ == 0) return;
    reader_.release();
    const std::scoped_lock lock(budget_.mutex);
    budget_.in_use -= size_;
    budget_.freed.notify_all();
  }

 private:
  Budget& budget_;
  EntryReader& reader_;
  uint64_t size_;
};

void visit_in_pieces(const Visit& file, const Pass& pass, const Visitor& visit) {
  try {
    // Most unreadable files fail here, before a writer has begun with them.
    file.bytes.piece_at(0);
    visit(file);
    // A file that nobody looked at must still prove to be readable and undamaged.
    if (!file.bytes.was_read_through()) file.bytes.for_each_piece([](Bytes) {});
  } catch (const Error& error) {
    if (!pass.on_unreadable || !file.bytes.has_failed()) throw;
    pass.on_unreadable(file.entry, error.cause());
  }
}

// Lets threads do numbered steps one at a time, in the order of their numbers.
class Turns {
 public:
  // The step may end its turn early, by calling the function that it is given. After a step has
  // thrown, those that have not begun are left out, and this returns false.
  bool take(size_t number, const std::function<void(const std::function<void()>&)>& step) {
    std::unique_lock lock(mutex_);
    passed_.wait(lock, [&] { return next_ == number || !failures_.empty(); });
    if (!failures_.empty()) return false;
    const auto end_turn = [&] {
      if (!lock.owns_lock()) return;
      ++next_;
      passed_.notify_all();
      lock.unlock();
    };
    try {
      step(end_turn);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      failures_.emplace(number, std::current_exception());
      passed_.notify_all();
      return false;
    }
    end_turn();
    return true;
  }

  // Throws what one thread alone would have met first.
  void rethrow_failure() const {
    if (!failures_.empty()) std::rethrow_exception(failures_.begin()->second);
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  size_t next_ = 0;
  std::map<size_t, std::exception_ptr> failures_;
};

// A worker reads and prepares this much before it waits for its turn.
constexpr uint64_t kReadAhead = uint64_t{1} << 20;

Batches runs_to_read_ahead(const Entries& entries, const Batches& batches) {
  constexpr size_t kMostFiles = 128;
  Batches runs;
  uint64_t size = 0;
  for (const size_t index : std::views::join(batches)) {
    size += entries[index].size;
    if (runs.empty() || size > kReadAhead || runs.back().size() == kMostFiles) {
      runs.emplace_back();
      size = entries[index].size;
    }
    runs.back().push_back(index);
  }
  return runs;
}

using FileReader = std::function<void(size_t worker, size_t index, const Visitor&)>;

// The files of one run, read and prepared while they wait for their turn.
class HeldRun {
 public:
  // An exception is kept for the run's turn, so that the first file's is the one that is thrown.
  void read(size_t worker, const std::vector<size_t>& run, const Pass& pass,
            const FileReader& read_one) try {
    bytes_.clear();
    files_.clear();
    for (const size_t index : run) {
      stop_if_interrupted();
      read_one(worker, index, [&](const Visit& file) {
        if (pass.prepare) pass.prepare(file);
        bytes_ += file.bytes.whole();
        files_.push_back(index);
      });
    }
  } catch (...) {
    failure_ = std::current_exception();
  }

  void hand_over(size_t worker, const Entries& entries, const Visitor& visit) const {
    if (failure_) std::rethrow_exception(failure_);
    Bytes rest = bytes_;
    for (const size_t index : files_) {
      visit({worker, index, entries[index], rest.substr(0, entries[index].size)});
      rest.remove_prefix(entries[index].size);
    }
  }

 private:
  std::string bytes_;
  std::vector<size_t> files_;
  std::exception_ptr failure_;
};

// A file in memory is prepared while the next ones are visited. Any other is prepared first, so
// that if a check loads it, the visitor gets those same bytes.
void visit_large(const Visit& file, const Pass& pass, const Visitor& visit,
                 const std::function<void()>& end_turn) {
  const bool is_in_memory = file.entry.size <= kBudget;
  if (pass.prepare && !is_in_memory) pass.prepare(file);
  visit(file);
  if (!pass.prepare || !is_in_memory) return;
  end_turn();
  pass.prepare(file);
}

void visit_in_order(const Entries& entries, const Batches& runs, const Pass& pass,
                    const FileReader& read_one, const Visitor& visit) {
  Turns turns;
  std::atomic<size_t> next_run = 0;
  parallel_for(std::min(worker_count(), runs.size()), [&](size_t worker, size_t) {
    HeldRun held;
    for (size_t run = next_run++; run < runs.size(); run = next_run++) {
      const size_t first = runs[run].front();
      // A large file is read only in its turn. If it took its share of the budget before, an
      // earlier file might wait for that share for ever.
      const bool is_large = entries[first].size > kReadAhead;
      if (!is_large) held.read(worker, runs[run], pass, read_one);
      const auto step = [&](const std::function<void()>& end_turn) {
        if (is_large) {
          read_one(worker, first,
                   [&](const Visit& file) { visit_large(file, pass, visit, end_turn); });
        } else {
          held.hand_over(worker, entries, visit);
        }
      };
      if (!turns.take(run, step)) return;
    }
  });
  turns.rethrow_failure();
}

}  // namespace

void for_each_file(const Entries& entries, const Pass& pass, const Visitor& visit) {
  Batches singles;
  for (size_t index = 0; !pass.batches && index < entries.size(); ++index) {
    if (!pass.wanted || pass.wanted(index)) singles.push_back({index});
  }
  const Batches& batches = pass.batches ? *pass.batches : singles;
  uint64_t total = 0;
  for (const size_t index : std::views::join(batches)) total += entries[index].size;
  progress.begin(pass.step, total);

  Budget budget;
  std::vector<EntryReader> readers(worker_count());
  const Visitor do_both = [&](const Visit& file) {
    if (pass.prepare) pass.prepare(file);
    visit(file);
  };
  const auto read_one = [&](size_t worker, size_t index, const Visitor& take) {
    const Entry& entry = entries[index];
    const Loan loan(budget, readers[worker], entry.size);
    const FileProgress share(entry.size);
    const auto recalled = pass.recall ? pass.recall(worker, index) : std::nullopt;
    if (!recalled && entry.size > kBudget) {
      visit_in_pieces({worker, index, entry, FileBytes(entry)}, pass, take);
      return;
    }
    Bytes bytes;
    try {
      bytes = recalled ? *recalled : readers[worker].read(entry);
    } catch (const Error& error) {
      if (!pass.on_unreadable) throw;
      pass.on_unreadable(entry, error.cause());
      return;
    }
    take({worker, index, entry, bytes, recalled.has_value()});
  };
  if (pass.is_in_order) {
    visit_in_order(entries, runs_to_read_ahead(entries, batches), pass, read_one, visit);
    return;
  }
  // Large files go first, since one that came last would keep a core busy after the others are
  // done.
  std::vector<size_t> order(batches.size());
  std::iota(order.begin(), order.end(), 0);
  const auto small = std::ranges::stable_partition(
      order, [&](size_t batch) { return entries[batches[batch].front()].size > kSmallFile; });
  const auto read_batch = [&](size_t worker, size_t place) {
    for (const size_t index : batches[order[place]]) read_one(worker, index, do_both);
  };
  parallel_for(order.size(), read_batch, order.size() - small.size());
}

}  // namespace opkg
