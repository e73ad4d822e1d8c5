#pragma once

#include <string>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/point.hpp>

namespace lapsrl {

/// The mean rewards that a model can learn well under its prior.
struct RewardReach {
  /// The best arm or pair should lie between these.
  double low = -infinity;
  double high = infinity;
  /// Rewards that are all smaller than this in size take very long to tell apart.
  double finest = 0;
  /// What to change otherwise, as a sentence.
  std::string remedy = "Give a prior that covers the rewards.";

  /// Of a Gaussian prior. An arm above it may never be tried. One below it is tried too often,
  /// which matters only far further out.
  static RewardReach of_gaussian(double mean, double std) {
    return {mean - 100 * std, mean + 5 * std};
  }
};

/// A model that also derives from this gets a warning about a config whose rewards are out of its
/// reach. It learns nothing of them.
class StatesRewardReach {
 public:
  virtual ~StatesRewardReach() = default;
  virtual RewardReach reward_reach(const Observation& context) const = 0;
};

}  // namespace lapsrl
