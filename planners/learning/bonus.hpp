#pragma once

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/reward_doubts.hpp>

namespace lapsrl::detail {

/// What a policy is paid for reaching states whose rewards are in doubt.
class Bonus {
 public:
  Bonus() = default;
  /// So many deviations of the `doubts`, which must outlast it.
  Bonus(const RewardDoubts& doubts, double optimism) : doubts_(&doubts), optimism_(optimism) {}

  /// Adds to each reward the bonus of its row of `states`, times its weight. Overwrites any
  /// `slopes` with the gradient of what it adds, by the states.
  void add(const Matrix& states, const Eigen::ArrayXd& weights, Vector& rewards,
           Matrix* slopes = nullptr) {
    if (optimism_ == 0) {
      if (slopes != nullptr) slopes->setZero(states.rows(), states.cols());
      return;
    }
    doubts_->measure(states, deviations_, slopes);
    add_measured(weights, rewards);
    if (slopes != nullptr) slopes->array().colwise() *= optimism_ * weights;
  }

  /// The same, after it has made the mean bonus of these states 0, so that it is no reason to put
  /// off an end. In a search it is one, as an end cuts that short.
  void center_and_add(const Matrix& states, const Eigen::ArrayXd& weights, Vector& rewards) {
    if (optimism_ == 0) return;
    doubts_->measure(states, deviations_, nullptr);
    usual_ = doubts_->is_searching() ? 0 : deviations_.mean();
    add_measured(weights, rewards);
  }

  void persist(Archive& archive) { archive("usual", usual_, non_negative); }

 private:
  void add_measured(const Eigen::ArrayXd& weights, Vector& rewards) const {
    rewards.array() += optimism_ * weights * (deviations_.array() - usual_);
  }

  const RewardDoubts* doubts_ = nullptr;
  double optimism_ = 0;
  double usual_ = 0;
  Vector deviations_;
};

}  // namespace lapsrl::detail
