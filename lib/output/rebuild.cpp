#include "output/rebuild.h"

#include <unistd.h>

#include <ctime>

#include "base/binary.h"
#include "base/disk.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/version.h"

namespace opkg {
namespace {

// Allows for a file system whose clock lags behind ours, by 20 ms.
constexpr int64_t kClockSlack = 20'000'000;

// Returns the time of the coarse clock with which Linux stamps files.
int64_t file_clock() {
  timespec now = {};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return (now.tv_sec * kSecond) + now.tv_nsec;
}

int64_t wait_for_next_tick() {
  timespec precise = {};
  clock_gettime(CLOCK_REALTIME, &precise);
  const int64_t now = (precise.tv_sec * kSecond) + precise.tv_nsec;
  for (int tries = 0; tries < 40 && file_clock() <= now; ++tries) usleep(500);
  return file_clock();
}

Digest key_of(const Strings& settings, const Package& package) {
  BinaryWriter key;
  key.text(kVersion);
  key.text(package.traits.kind);
  key.text(package.source);
  for (const std::string& setting : settings) key.text(setting);
  for (const Entry& folder : package.empty_folders) key.text(folder.origin);
  return digest_of(std::move(key).sealed());
}

}  // namespace

Rebuild::Rebuild(std::string state_path, const Package& package)
    : state_path_(std::move(state_path)),
      package_(package),
      entries_(package.entries),
      unchanged_(entries_.size()) {}

void Rebuild::compare(const Strings& settings) {
  next_ = {
      .key = key_of(settings, package_), .boot = boot_id(), .read_ns = file_clock() - kClockSlack};
  next_.inputs.resize(entries_.size());
  auto last = read_state(state_path_);
  if (!last) {
    require(exists(state_path_) ? "the saved state is damaged" : "there is no saved state");
  } else if (last->key != next_.key) {
    last_ = std::move(*last);
    require("the options, the source or opkg's version changed");
  } else {
    last_ = std::move(*last);
    next_.archive_map = std::move(last_.archive_map);
    // Outputs are not flushed, so after a power cut their stamps may outlive their bytes.
    same_boot_ = last_.boot == next_.boot;
    compare_inputs();
    compare_outputs();
  }
}

void Rebuild::require(std::string reason) {
  if (reason_.empty()) reason_ = std::move(reason);
}

void Rebuild::compare_inputs() {
  std::vector<const BuildState::Input*> doubtful(entries_.size());
  auto record = last_.inputs.begin();
  for (size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    for (; record != last_.inputs.end() && record->path < entry.path; ++record) {
      require(format("{} was removed", record->path));
    }
    if (record == last_.inputs.end() || record->path != entry.path) {
      require(format("{} was added", entry.origin));
      continue;
    }
    const BuildState::Input& known = *record++;
    if (!entry.problem.empty() || known.stamp.size != entry.size ||
        known.executable != entry.executable) {
      require(format("{} changed", entry.origin));
    } else if (entry.is_on_disk() && same_boot_ && known.stamp == entry.stamp &&
               had_settled(entry.stamp, last_.read_ns)) {
      unchanged_[index] = &known;
    } else {
      doubtful[index] = &known;
      if (entry.is_on_disk()) has_new_stamps_ = true;
    }
  }
  if (record != last_.inputs.end()) require(format("{} was removed", record->path));

  const Pass pass{.step = "comparing",
                  .wanted = [&](size_t index) { return doubtful[index] != nullptr; },
                  .on_unreadable = [](const Entry&, const std::string&) {}};
  for_each_file(entries_, pass, [&](const Visit& file) {
    if (digest_of(file.bytes) == doubtful[file.index]->digest) {
      unchanged_[file.index] = doubtful[file.index];
    }
  });
  for (size_t index = 0; index < entries_.size(); ++index) {
    if (unchanged_[index] != nullptr) {
      next_.inputs[index].digest = unchanged_[index]->digest;
      next_.inputs[index].staged_stamp = unchanged_[index]->staged_stamp;
    } else if (!is_needed()) {
      require(format("{} changed", entries_[index].origin));
    }
  }
}

void Rebuild::compare_outputs() {
  for (const BuildState::Output& output : last_.outputs) {
    const auto now = find_stamp(output.path);
    if (now && trusts_output(output.stamp, *now)) continue;
    require(format("{} {}", output.path, now ? "may have changed" : "is missing"));
  }
}

const BuildState::Input* Rebuild::unchanged(size_t index) const { return unchanged_[index]; }

std::string Rebuild::kept_facts_path() const { return with_suffix(state_path_, "-facts.state"); }

bool Rebuild::trusts_output(const FileStamp& recorded, const FileStamp& now) const {
  return same_boot_ && recorded == now && had_settled(now, last_.written_ns);
}

const File* Rebuild::open_earlier(const std::string& path) {
  const auto output = std::ranges::find(last_.outputs, path, &BuildState::Output::path);
  if (output == last_.outputs.end() || !is_file(path) || is_forbidden(path)) return nullptr;
  File file = File::open(path);
  if (!trusts_output(output->stamp, file.stamp())) return nullptr;
  return &earlier_.emplace(std::move(file));
}

void Rebuild::note_read(const Visit& file, const Digest& digest) {
  // compare() found this file unchanged, so its old staged copy may have been kept. If the file has
  // been edited since, that copy and the archive would disagree.
  if (unchanged_[file.index] != nullptr && unchanged_[file.index]->digest != digest) {
    throw_changed(file.entry.origin);
  }
  next_.inputs[file.index].digest = digest;
}

void Rebuild::note_staged(size_t index, const FileStamp& stamp) {
  next_.inputs[index].staged_stamp = stamp;
  has_new_stamps_.store(true, std::memory_order_relaxed);
}

Strings Rebuild::replay(Report& report) const {
  for (const Finding& finding : last_.findings) report.add(finding);
  Strings paths;
  for (const BuildState::Output& output : last_.outputs) paths.push_back(output.path);
  return paths;
}

void Rebuild::save(Transaction& transaction, const Strings& output_paths, const Report& findings,
                   const std::function<void()>& save_facts) try {
  if (!is_needed() && !has_new_stamps_) return;
  // Closing the replaced archive makes the file system free its blocks. That takes longer than the
  // rest of this function, so another thread does it.
  [[maybe_unused]] const auto closing = start_task([this] { earlier_.reset(); });
  run_both(save_facts, [&] {
    complete_state(output_paths, findings);
    transaction.write(state_path_, encode_state(next_));
  });
  transaction.commit();
} catch (const Error&) {
  return;  // The job is done. Without the state, the next run only takes longer.
}

void Rebuild::complete_state(const Strings& output_paths, const Report& findings) {
  last_ = {};
  for (size_t index = 0; index < entries_.size(); ++index) {
    BuildState::Input& input = next_.inputs[index];
    input.path = entries_[index].path;
    input.executable = entries_[index].executable;
    input.stamp = entries_[index].stamp;
    input.stamp.size = entries_[index].size;
  }
  next_.findings = findings.findings();
  for (const std::string& path : output_paths) {
    next_.outputs.push_back({path, find_stamp(path).value_or(FileStamp())});
  }
  next_.written_ns = wait_for_next_tick();
}

}  // namespace opkg
