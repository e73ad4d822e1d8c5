#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace lapsrl::detail {

/// While one exists, Ctrl-C or SIGTERM sets flag(), for ParallelOptions::stop. If the work has not
/// ended a second later, or the signal comes again, the process exits with status 130 at once.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

  const std::atomic<bool>* flag() const;

 private:
  std::array<struct sigaction, 4> previous_{};
};

}  // namespace lapsrl::detail
