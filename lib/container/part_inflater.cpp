#include "container/part_inflater.h"

#include <cstring>

#include "base/parallel.h"

namespace opkg {
namespace {

// Data that does not compress grows by less than this allows for.
constexpr size_t kLargestPackedPart = kDeflatedPartSize + (kDeflatedPartSize / 64);
// The one thread that takes the output could not keep up with more.
constexpr size_t kMostPartsAtOnce = 6;

std::unique_ptr<PartInflater::Part> inflated_part(const std::string& packed) {
  auto part = std::make_unique_for_overwrite<PartInflater::Part>();
  if (!inflate_part(packed, part->bytes)) return nullptr;
  part->crc = crc32_of({part->bytes.data(), part->bytes.size()});
  return part;
}

}  // namespace

bool PartInflater::wants_input() const {
  return jobs_.size() < most_jobs_ && input_.size() < kLargestPackedPart;
}

void PartInflater::add_input(Bytes bytes) {
  input_ += bytes;
  start_jobs();
}

void PartInflater::start_jobs() {
  while (jobs_.size() < most_jobs_) {
    const void* const mark = memmem(input_.data() + searched_, input_.size() - searched_,
                                    kEndOfPart.data(), kEndOfPart.size());
    if (mark == nullptr) {
      searched_ = input_.size() - std::min(input_.size(), kEndOfPart.size() - 1);
      return;
    }
    const size_t size = static_cast<const char*>(mark) - input_.data() + kEndOfPart.size();
    const auto packed = std::make_shared<const std::string>(input_, 0, size);
    jobs_.push_back({packed, start_task([packed] { return inflated_part(*packed); })});
    input_.erase(0, size);
    searched_ = 0;
  }
}

std::unique_ptr<PartInflater::Part> PartInflater::next() {
  std::unique_ptr<Part> part = jobs_.empty() ? nullptr : jobs_.front().part.get();
  if (!part) return nullptr;
  jobs_.pop_front();
  most_jobs_ = std::min({most_jobs_ + 1, worker_count(), kMostPartsAtOnce});
  start_jobs();
  return part;
}

std::string PartInflater::rest() && {
  std::string rest;
  for (const Job& job : jobs_) rest += *job.packed;
  return rest + input_;
}

}  // namespace opkg
