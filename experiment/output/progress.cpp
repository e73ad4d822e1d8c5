#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <lapsrl/experiment/output/progress.hpp>

namespace lapsrl::detail {
namespace {

constexpr const char* erase_line = "\r\033[K";

bool is_terminal() {
  const char* kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Index terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Ignores errors: a log that cannot be written is no reason to stop the work.
void write(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

std::string format_duration(double seconds) {
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  const long long whole = std::llround(std::min(seconds, 1e15));
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
  return fmt::format("{} d {} h", whole / 86400, whole / 3600 % 24);
}

Progress::Progress(double total)
    : total_(std::max(total, 1.0)),
      on_terminal_(is_terminal()),
      thread_([this] { show_until_ended(); }) {
#ifdef __linux__
  // The Python package looks for this name.
  ::pthread_setname_np(thread_.native_handle(), "lapsrl-progress");
#endif
}

Progress::~Progress() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  wake_.notify_one();
  thread_.join();
  if (on_terminal_) write(erase_line);
}

void Progress::print(const std::string& line) {
  const std::lock_guard lock(mutex_);
  write(fmt::format("{}{}\n", on_terminal_ ? erase_line : "", line));
}

void Progress::set_status(std::string status) {
  const std::lock_guard lock(mutex_);
  status_ = std::move(status);
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::show_until_ended() {
  std::unique_lock lock(mutex_);
  const auto pause = [&] {
    return std::chrono::duration<double>(on_terminal_ ? 0.1
                                                      : std::clamp(seconds() / 2, 2.0, 600.0));
  };
  while (!wake_.wait_for(lock, pause(), [&] { return ended_; })) show();
}

void Progress::show() const {
  const double share = std::min(static_cast<double>(done_) / total_, 1.0);
  std::string line =
      fmt::format("{:3.0f}% after {}", std::floor(100 * share), format_duration(seconds()));
  if (share > 0)
    line += fmt::format(", about {} left", format_duration(seconds() * (1 / share - 1)));
  if (!status_.empty()) line += ": " + status_;
  if (!on_terminal_) return write(line + '\n');
  const Index width = terminal_width();
  if (const Index bar = std::min<Index>(30, width - 54 - std::ssize(status_)); bar >= 5) {
    line = fmt::format("[{:-<{}}] {}", std::string(std::lround(share * bar), '#'), bar, line);
  }
  write(fmt::format("\r{}\033[K", line.substr(0, width - 1)));
}

}  // namespace lapsrl::detail
