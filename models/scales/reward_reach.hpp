#pragma once

#include <string>

#include <lapsrl/core/advice.hpp>
#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

/// The mean rewards that a model can learn well under its prior.
struct RewardReach {
  /// The best arm or pair should lie between these.
  double low = -infinity;
  double high = infinity;
  /// An agent stays with a worse one that pays over this, as it seldom draws as much for one
  /// untried.
  double lure = infinity;
  /// Rewards whose whole range is under this take very long to tell apart.
  double finest = 0;
  /// What to change otherwise, as a sentence.
  std::string remedy = "Give a prior that covers the rewards.";

  /// Of a mean reward that is `offset` plus weights from `prior` times features of this sum and
  /// length. An arm far below the prior is only tried too often, which matters much further out.
  static RewardReach of(const Density& prior, double offset = 0, double sum = 1, double length = 1);
};

/// A model that also derives from this advises against a prior that cannot reach the known rewards.
class StatesRewardReach : public Advisor {
 public:
  virtual RewardReach reward_reach(const Observation& context) const = 0;
  std::vector<Advice> advise(const Circumstances& circumstances) const override;
};

}  // namespace lapsrl
