#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/text.h"

// All that opkg prints. Text passes through here, and loses its power over the terminal.
namespace opkg {

enum class Stream : uint8_t { out, error };
enum class Level : uint8_t { warning, error };

void print_lines(const Strings& lines);
// For text that is not the user's: help, JSON and generated files.
void print_raw(std::string_view text);

// "error: headline", then each detail indented.
void print_diagnostic(Stream stream, Level level, std::string_view headline,
                      const Strings& details);

// False if the standard output could not take what was printed since the last call.
bool flush_output();

// While it lives, shows how far a long job is, if the standard error is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(bool wanted);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

 private:
  void show_until_stopped();

  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace opkg
