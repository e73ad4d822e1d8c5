#pragma once

#include <vector>

#include <lapsrl/core/linalg.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

class Archive;

/// Where a bandit's rewards lie and how noisy they are, as learned from the rewards themselves. The
/// values change only in renew(), and only by enough to be worth building a model anew.
class RewardScales {
 public:
  /// No larger reward can be added. The difference of two then suits every model.
  static constexpr double largest_reward = 1e29;

  /// Until the first reward, they are taken to lie within 1 of `center`.
  explicit RewardScales(double center) : center_(center) {}

  /// The middle of the rewards' range, and its length.
  double center() const { return center_; }
  double width() const { return width_; }
  /// The deviation of the rewards of one arm, or group of arms, about what was predicted for them.
  double noise(Index group) const { return group < noise_.size() ? noise_[group] : width_ / 2; }

  /// `error` is the reward less a prediction that was made without it. Old errors fade, within
  /// about the `held` rewards that are not forgotten.
  void add(Index group, double reward, double error, Index held);
  /// Whether the data has grown by a quarter since the last renew(), or has left its range.
  bool is_due() const;
  /// Whether some rewards have been forgotten, so that the range may have shrunk to these ends.
  bool has_forgotten() const { return has_forgotten_; }
  void set_range(double low, double high);
  /// Returns whether the values have changed.
  bool renew(Index held);

  void persist(Archive& archive);

 private:
  double measured_width() const;

  double center_;
  double width_ = 1;
  Vector noise_;

  double low_ = infinity;
  double high_ = -infinity;
  std::vector<double> counts_;
  std::vector<double> mean_squares_;
  Index added_ = 0;
  bool has_forgotten_ = false;
  Index wait_ = 0;  ///< Rewards until it is due.
};

}  // namespace lapsrl
