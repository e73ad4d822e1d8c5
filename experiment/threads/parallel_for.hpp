#pragma once

#include <functional>

#include <lapsrl/experiment/parallel.hpp>

namespace lapsrl::detail {

/// Calls `task` with each of 0, ..., count - 1, started in that order on several threads.
/// Once a task throws or the stop flag is set, no more are started. When the rest have ended, it
/// throws the exception of the lowest index, so the error does not depend on the thread count.
void parallel_for(Index count, const ParallelOptions& options,
                  const std::function<void(Index)>& task);

}  // namespace lapsrl::detail
