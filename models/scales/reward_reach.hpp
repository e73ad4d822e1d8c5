#pragma once

#include <optional>
#include <span>
#include <string>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/point.hpp>

namespace lapsrl {

/// What is known of the mean rewards that agents will meet in one context.
struct KnownRewards {
  Observation context;
  /// The best of them, the next below that, and their range.
  double best;
  double second;
  double range;
};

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

/// A model that also derives from this is warned of a prior that cannot reach the known rewards.
class StatesRewardReach {
 public:
  virtual ~StatesRewardReach() = default;
  virtual RewardReach reward_reach(const Observation& context) const = 0;
};

/// The text of that warning, if it is due. The model is not shown the rewards.
std::optional<std::string> advice_on_prior(const StatesRewardReach& model,
                                           std::span<const KnownRewards> rewards);

}  // namespace lapsrl
