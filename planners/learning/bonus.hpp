#pragma once

#include <lapsrl/core/reward_doubts.hpp>

namespace lapsrl::detail {

/// What a policy is paid for reaching states whose rewards are in doubt.
class Bonus {
 public:
  Bonus() = default;
  /// So many deviations of the `doubts`, which must outlast it.
  Bonus(const RewardDoubts& doubts, double optimism) : doubts_(&doubts), optimism_(optimism) {}

  /// Adds to each reward the bonus of its row of `states`, times its weight. Overwrites any `slopes`
  /// with the gradient of what it adds, by the states.
  void add(const Matrix& states, const Eigen::ArrayXd& weights, Vector& rewards,
           Matrix* slopes = nullptr) {
    if (optimism_ == 0) {
      if (slopes != nullptr) slopes->setZero(states.rows(), states.cols());
      return;
    }
    doubts_->measure(states, deviations_, slopes);
    rewards.array() += optimism_ * weights * deviations_.array();
    if (slopes != nullptr) slopes->array().colwise() *= optimism_ * weights;
  }

 private:
  const RewardDoubts* doubts_ = nullptr;
  double optimism_ = 0;
  Vector deviations_;
};

}  // namespace lapsrl::detail
