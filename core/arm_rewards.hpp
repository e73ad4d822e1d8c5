#pragma once

#include <functional>

#include <lapsrl/core/point.hpp>

namespace lapsrl {

/// What a bandit learns from: an arm, the context that it saw and the reward that it gave.
struct ArmReward {
  Observation context{};
  Index arm = 0;
  double reward = 0;

  friend bool operator==(const ArmReward&, const ArmReward&) = default;
};

/// A batch of them, each of which is made only if it is asked for.
struct ArmRewards {
  Index size = 0;
  std::function<ArmReward(Index)> at{};
};

}  // namespace lapsrl
