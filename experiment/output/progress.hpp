#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// Such as "4.2 s", "3 min 20 s" or "2 d 5 h".
std::string format_duration(double seconds);

/// Shows on standard error how far some work is: a bar on a terminal, and elsewhere plain lines at
/// growing intervals. Threads may share it.
class Progress {
 public:
  /// `total` is in whatever unit advance() is given.
  explicit Progress(double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(Index amount) { done_ += amount; }
  /// Sets what is shown after the times.
  void set_status(std::string status);
  /// Prints a line without mixing it with the bar.
  void print(const std::string& line);
  double seconds() const;

 private:
  void show_until_ended();
  void show() const;

  double total_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<Index> done_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::string status_;
  bool ended_ = false;
  std::thread thread_;
};

}  // namespace lapsrl::detail
