#include <string_view>

#include <unistd.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/terminal/interrupt.hpp>

namespace lapsrl::detail {
namespace {

// With SIGXFSZ ignored, a limit on file size is a failed write like any other.
constexpr std::array signals = {SIGINT, SIGTERM, SIGALRM, SIGXFSZ};

std::atomic<bool> stop_requested = false;

void on_signal(int /*signal*/) {
  if (!stop_requested.exchange(true)) {
    ::alarm(1);  // One draw can take minutes, and does not look at the flag.
    return;
  }
  constexpr std::string_view message = "\ninterrupted\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(exit_interrupted);
}

}  // namespace

InterruptWatch::InterruptWatch() {
  stop_requested = false;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    struct sigaction action{};
    action.sa_handler = signals[i] == SIGXFSZ ? SIG_IGN : on_signal;
    action.sa_flags = SA_RESTART;
    ::sigaction(signals[i], &action, &previous_[i]);
  }
}

InterruptWatch::~InterruptWatch() {
  if (stop_requested) ::alarm(0);
  for (std::size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &previous_[i], nullptr);
}

const std::atomic<bool>* InterruptWatch::flag() const { return &stop_requested; }

}  // namespace lapsrl::detail
