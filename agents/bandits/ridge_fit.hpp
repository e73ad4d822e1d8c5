#pragma once

#include <lapsrl/core/linalg.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// Ridge regression of rewards on features, with an intercept that is not shrunk. With no features
/// it is a running mean. It keeps sums, not observations, and can take back the oldest.
class RidgeFit {
 public:
  using Features = Eigen::Ref<const Vector>;

  struct Prediction {
    double mean = 0;
    /// Of the mean, in units of the noise's variance.
    double variance = 0;
  };

  /// Requires a positive penalty for each feature's squared weight.
  explicit RidgeFit(Vector ridge);
  void set_ridge(const Vector& ridge) {
    ridge_ = ridge;
    stale_ = true;
  }

  Index count() const { return older_.count + newer_.count; }
  /// Requires a predict() since the last change.
  double mean_reward() const { return mean_reward_; }
  /// The sum of a feature's squared distances from its mean, but for what lies between two windows.
  double scatter(Index j) const { return older_.scatter(j, j) + newer_.scatter(j, j); }

  void add(const Features& features, double reward);
  /// Takes back the oldest observation, which these must be. Requires that there is one. Returns
  /// whether all others have thereby become older ones.
  bool remove_oldest(const Features& features, double reward);
  /// Adds `change` to the reward of an observation that it holds, among the older ones or not.
  void revise(const Features& features, double change, bool is_older);

  /// Requires an observation. The first call after a change takes time in the cube of the number
  /// of features, and others in its square.
  Prediction predict(const Features& features) {
    if (stale_) solve();
    const Prediction at_center{mean_reward_, inverse_count_};
    return weights_.size() == 0 ? at_center : extrapolate(at_center, features);
  }

  /// The slopes of that mean. Requires a predict() since the last change.
  const Vector& weights() const { return weights_; }

  void persist(Archive& archive);

 private:
  /// Means, and sums of products about them, which lose no digits to a large offset.
  struct Moments {
    /// Adds an observation, or with a `sign` of -1 takes it out.
    void update(const Features& features, double reward, Index sign);
    void clear(Index features);
    void persist(Archive& archive, Index features);

    Index count = 0;
    double mean_reward = 0;
    Vector mean;
    Vector cross;    ///< Of the features with the reward.
    Matrix scatter;  ///< Of the features with each other.
  };

  void solve();
  Prediction extrapolate(const Prediction& at_center, const Features& features);

  Vector ridge_;
  // Subtraction leaves rounding errors. So observations are only taken out of `older_` and only
  // added to `newer_`, which takes its place once it is empty: no error outlives two windows.
  Moments older_;
  Moments newer_;
  Vector older_peak_;  // The diagonal of its scatter before any subtraction, which sets the errors.

  // The solution.
  bool stale_ = true;
  double mean_reward_ = 0;
  double inverse_count_ = 0;
  Vector center_;
  Vector weights_;
  Matrix root_;  // Its lower triangle is Cholesky's factor of the scatter plus the ridge.
  Vector offset_;
};

}  // namespace lapsrl::detail
