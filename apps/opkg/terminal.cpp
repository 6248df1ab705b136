#define FMT_HEADER_ONLY
#define SPDLOG_FMT_EXTERNAL
#include "terminal.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <unistd.h>

#include <cstdio>

#include "base/disk.h"
#include "base/progress.h"

namespace opkg {
namespace {

using namespace std::chrono_literals;

spdlog::logger make_logger(FILE* stream) {
  const auto colors =
      environment("NO_COLOR").empty() ? spdlog::color_mode::automatic : spdlog::color_mode::never;
  spdlog::logger logger(
      "opkg", std::make_shared<spdlog::sinks::ansicolor_sink<spdlog::details::console_nullmutex>>(
                  stream, colors));
  logger.set_pattern("%^%l%$: %v");
  return logger;
}

void rewrite_status_line(std::string_view text) {
  const std::string line = format("\r{}\033[K", text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

void print_raw(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_lines(const Strings& lines) {
  for (const std::string& line : lines) print_raw(printable(line) + '\n');
}

void print_diagnostic(Stream stream, Level level, std::string_view headline,
                      const Strings& details) {
  static spdlog::logger out = make_logger(stdout);
  static spdlog::logger error = make_logger(stderr);
  std::string text = printable(headline);
  for (const std::string& detail : details) {
    if (!detail.empty()) text += format("\n  {}", printable(detail));
  }
  (stream == Stream::out ? out : error)
      .log(spdlog::source_loc(), level == Level::error ? spdlog::level::err : spdlog::level::warn,
           spdlog::string_view_t(text));
}

bool flush_output() {
  const bool is_written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  std::clearerr(stdout);
  return is_written;
}

ProgressLine::ProgressLine(bool wanted) {
  if (!wanted || isatty(STDERR_FILENO) != 1 || environment("TERM") == "dumb") return;
  try {
    thread_ = std::thread([this] { show_until_stopped(); });
  } catch (const std::system_error&) {
    return;  // Out of threads: the job can do without the line.
  }
}

ProgressLine::~ProgressLine() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  stop_.notify_one();
  thread_.join();
}

void ProgressLine::show_until_stopped() {
  std::unique_lock lock(mutex_);
  const auto is_stopped = [this] { return stopped_; };
  if (stop_.wait_for(lock, 1s, is_stopped)) return;
  do {
    const uint64_t total = progress.total;
    const uint64_t done = std::min<uint64_t>(progress.done, total);
    rewrite_status_line(total == 0 ? format("{}...", progress.step.load())
                                   : format("{}: {}% of {}", progress.step.load(),
                                            done * 100 / total, human_size(total)));
  } while (!stop_.wait_for(lock, 100ms, is_stopped));
  rewrite_status_line("");
}

}  // namespace opkg
