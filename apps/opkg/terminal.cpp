#define FMT_HEADER_ONLY
#define SPDLOG_FMT_EXTERNAL
#include "terminal.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "base/disk.h"
#include "base/progress.h"
#include "text_layout.h"

namespace opkg {
namespace {

using namespace std::chrono_literals;

spdlog::logger make_logger(FILE* stream) {
  const auto colors =
      environment("NO_COLOR").empty() ? spdlog::color_mode::automatic : spdlog::color_mode::never;
  spdlog::logger logger(
      "opkg", std::make_shared<spdlog::sinks::ansicolor_sink<spdlog::details::console_nullmutex>>(
                  stream, colors));
  logger.set_pattern("%^%l%$:%v");
  return logger;
}

void rewrite_status_line(std::string_view text) {
  const std::string line = format("\r{}\033[K", text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

FILE* file_of(Stream stream) { return stream == Stream::out ? stdout : stderr; }

// The line made harmless, and on a terminal wrapped, with its later parts set in.
std::string fitted(std::string_view line, Stream stream) {
  constexpr size_t kHang = 4;
  std::string text = printable(line);
  const auto width = terminal_width(stream);
  return width ? join(wrapped(text, *width, kHang), "\n") : text;
}

}  // namespace

std::optional<size_t> terminal_width(Stream stream) {
  constexpr size_t kUsual = 80;
  constexpr size_t kNarrowest = 30;
  winsize size{};
  if (ioctl(fileno(file_of(stream)), TIOCGWINSZ, &size) != 0) return std::nullopt;
  const size_t asked = parse_number(environment("COLUMNS")).value_or(0);
  const size_t width = asked > 0 ? asked : size.ws_col;
  return width == 0 ? kUsual : std::max(width, kNarrowest);
}

void print_raw(std::string_view text, Stream stream) {
  std::fwrite(text.data(), 1, text.size(), file_of(stream));
}

void print_prose(const Strings& lines) {
  for (const std::string& line : lines) print_raw(fitted(line, Stream::out) + '\n');
}

void print_lines(const Strings& lines) {
  for (const std::string& line : lines) print_raw(printable(line) + '\n');
}

void print_diagnostic(Stream stream, Level level, std::string_view headline,
                      const Strings& details) {
  static spdlog::logger out = make_logger(stdout);
  static spdlog::logger error = make_logger(stderr);
  // The logger writes this label itself, in colour, but it takes room on the first line.
  const std::string_view label = level == Level::error ? "error:" : "warning:";
  std::string text = fitted(format("{} {}", label, headline), stream).substr(label.size());
  for (const std::string& detail : details) {
    if (!detail.empty()) text += "\n" + fitted(format("{}{}", kDetailIndent, detail), stream);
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
