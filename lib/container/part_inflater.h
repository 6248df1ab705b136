#pragma once

#include <deque>
#include <future>
#include <memory>
#include <string>

#include "container/deflate.h"

namespace opkg {

// Inflates the start of a deflate stream on all cores, as far as it consists of the parts that
// deflated() writes. A part refers to nothing before it, and kEndOfPart shows where it ends. Those
// bytes may also occur by chance, but what lies before them then fails to inflate as a part.
class PartInflater {
 public:
  struct Part {
    InflatedPart bytes;
    uint32_t crc;
  };

  bool wants_input() const;
  void add_input(Bytes bytes);
  // Call this when it wants no input, or there is no more. Returns null where the parts end.
  std::unique_ptr<Part> next();
  // The input from there on.
  std::string rest() &&;

 private:
  struct Job {
    std::shared_ptr<const std::string> packed;
    std::future<std::unique_ptr<Part>> part;
  };

  void start_jobs();

  std::string input_;     // after that of the jobs
  size_t searched_ = 0;   // of the input
  size_t most_jobs_ = 1;  // It grows with each part, so that other streams waste little work.
  std::deque<Job> jobs_;
};

}  // namespace opkg
