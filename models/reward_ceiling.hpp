#pragma once

namespace lapsrl {

/// A model that also derives from this gets a warning about a config in which its prior all but
/// rules out the true rewards. It learns nothing of them.
class RewardCeiling {
 public:
  virtual ~RewardCeiling() = default;

  /// The highest mean reward that the prior leaves within reach, which may be infinite.
  virtual double reward_ceiling() const = 0;
};

}  // namespace lapsrl
