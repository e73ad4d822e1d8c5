#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl {
struct Experiment;
}

namespace lapsrl::detail {

/// The returns of the planner on the true dynamics, which regret is measured against where no
/// optimum is known. They are the same for every agent of a run, so the latest runs' are kept.
/// Threads can share it.
class ReferenceReturns {
 public:
  using Returns = std::vector<double>;

  /// Those of this run, from `play` if they are not kept. Throws what `play` threw.
  Returns get(const Experiment& experiment, Index run, const std::function<Returns()>& play);

 private:
  struct Entry {
    const Experiment* experiment;
    Index run;
    std::shared_future<Returns> returns;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace lapsrl::detail
