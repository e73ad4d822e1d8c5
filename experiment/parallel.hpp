#pragma once

#include <atomic>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/index.hpp>

namespace lapsrl {

/// Work that was given up because its stop flag was set.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

struct ParallelOptions {
  /// Threads to use; 0 for one per processor that this process may run on, within its quota.
  Index jobs = 0;
  /// May be set from another thread or from a signal handler.
  const std::atomic<bool>* stop = nullptr;

  /// `jobs`, with 0 replaced. Throws InputError if it is negative.
  Index threads() const;

  /// Throws Interrupted if the flag is set. Cheap enough for an inner loop.
  void check_stop() const {
    if (stop != nullptr && stop->load(std::memory_order_relaxed)) throw Interrupted();
  }
};

}  // namespace lapsrl
