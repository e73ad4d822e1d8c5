#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/core/numerics/deviation.hpp>
#include <lapsrl/models/networks/wary_dynamics.hpp>

namespace lapsrl::detail {

WaryDynamics::WaryDynamics(NetworkDynamics dynamics, const TransitionStore& transitions)
    : dynamics_(std::move(dynamics)), low_(transitions[0].observation), high_(low_) {
  constexpr double margin = 0.05;  // Of the range.
  Eigen::ArrayXd rewards(transitions.size());
  for (Index i = 0; i < transitions.size(); ++i) {
    const TransitionView step = transitions[i];
    low_ = low_.cwiseMin(step.observation).cwiseMin(step.next_observation);
    high_ = high_.cwiseMax(step.observation).cwiseMax(step.next_observation);
    rewards[i] = step.reward;
  }
  const Vector margins = margin * (high_ - low_) + 1e-6 * high_.cwiseAbs();
  low_ -= margins;
  high_ += margins;
  // It is as large as a usual reward, or as their differences.
  cost_ = std::max(deviation_of(rewards), std::abs(rewards.mean()));
}

void WaryDynamics::simulate_with(Transitions& batch, const Matrix& normals) const {
  dynamics_.simulate_with(batch, normals);
  Eigen::ArrayX<bool> is_outside = Eigen::ArrayX<bool>::Zero(batch.rewards.size());
  for (Index j = 0; j < low_.size(); ++j) {
    const auto entries = batch.next_states.col(j).array();
    is_outside = is_outside || entries < low_[j] || entries > high_[j];
  }
  batch.rewards.array() -= cost_ * is_outside.cast<double>();
}

}  // namespace lapsrl::detail
