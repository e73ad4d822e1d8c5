#pragma once

#include <cstdint>
#include <mutex>

namespace lapsrl::detail {

/// A number that changes in the child of each fork. getpid() would cost a system call.
std::uint64_t count_forks();

/// A mutex that a fork waits for, so that the child finds whole what it guards. The wait has an
/// end, as the holder may need something that the forking thread has, such as Python's lock.
class ForkSafeMutex {
 public:
  ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
  ~ForkSafeMutex();

  /// Throws Error in a child that was forked while it was held.
  void lock();
  void unlock() { mutex_.unlock(); }

 private:
  friend struct ForkHandlers;

  std::mutex mutex_;
  bool is_held_for_fork_ = false;
  bool is_abandoned_ = false;
};

}  // namespace lapsrl::detail
