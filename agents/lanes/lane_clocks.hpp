#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// The times of the episodes that an agent plays side by side. See PlaysInLanes.
class LaneClocks {
 public:
  Index present() const { return present_; }

  /// Puts `time` aside, and makes it that of `lane`. A new lane has the time `unbegun`.
  void switch_to(Index lane, Index& time, Index unbegun) {
    times_.resize(std::max({std::ssize(times_), lane + 1, present_ + 1}), unbegun);
    times_[std::exchange(present_, lane)] = time;
    time = times_[lane];
  }

 private:
  Index present_ = 0;
  std::vector<Index> times_;
};

}  // namespace lapsrl::detail
