#pragma once

#include <vector>

#include <lapsrl/core/numerics/extremes.hpp>

namespace lapsrl {

/// Where rewards lie and how noisy they are, as learned from the rewards themselves. The values
/// change only in renew(), and only by enough to be worth building a model anew.
class RewardScales {
 public:
  /// Until the first reward, they are taken to lie within 1 of `center`.
  explicit RewardScales(double center = 0, Index steps_to_prize = 1)
      : steps_to_prize_(steps_to_prize), used_{.low = center, .high = center} {}

  /// The range of the rewards that are no outliers, and its middle.
  const ValueRange& extent() const { return used_; }
  double center() const { return (used_.low + used_.high) / 2; }
  /// The length of that range. While that is 0, all actions seem as good, and it is arbitrary.
  double width() const;
  /// The deviation of the rewards of one arm, or group of arms, about what was predicted for them.
  double noise(Index group) const { return group < noise_.size() ? noise_[group] : width() / 2; }

  /// What a model learns in place of `reward`. A low outlier counts as the lowest of the others, so
  /// it cannot bury an action. A high one is on trial at first, and counts for enough that its
  /// action is taken until a prize would have recurred. After that it counts as the fence.
  double winsorized(double reward) const {
    if (reward < used_.low_fence) return used_.low;
    return std::min(reward, std::max(used_.high_fence, trial_ceiling_));
  }

  /// Returns whether the reward changes the range so much that renew() should not wait.
  bool add(double reward);
  /// `error` is the last reward less a prediction that was made without it. Old errors fade, within
  /// about the `held` rewards that are not forgotten.
  void add_error(Index group, double error, Index held);
  /// Forgets the rewards, but neither the errors nor the values in use.
  void clear() { seen_ = {}; }
  /// Brings back one of them.
  void add_again(double reward) { seen_.add(reward); }
  /// Requires a reward. Returns whether the values have changed.
  bool renew();

  void persist(Archive& archive);

 private:
  void measure();
  bool is_on_trial() const { return trial_left_ > 0 && high_outliers_ > 0; }
  bool has_new_verdict() const { return is_on_trial() != (trial_ceiling_ > -infinity); }
  Vector measure_noise(double width) const;

  Index steps_to_prize_;
  ValueRange used_;
  double trial_ceiling_ = -infinity;
  Vector noise_;

  Extremes seen_;
  ValueRange latest_;  ///< As measured when a reward last left it.
  Index high_outliers_ = 0;
  Index trial_left_ = 0;  ///< In rewards.
  std::vector<double> counts_;
  std::vector<double> mean_squares_;
};

}  // namespace lapsrl
