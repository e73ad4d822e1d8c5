#pragma once

#include <deque>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl::detail {

/// Finds the box that a task ends on leaving, as a fallen body or pole does. A network needs many
/// ends to learn such a boundary, and a planner would steer for the gaps that it leaves.
class SurvivalLimits {
 public:
  explicit SurvivalLimits(Index entries) : furthest_(Vector::Constant(2 * entries, -infinity)) {}

  void add(const Eigen::Ref<const Vector>& reached, double reward, bool is_end);
  /// There are none unless they explain all recent ends, and an end forfeits rewards.
  std::vector<StateLimit> find() const;

 private:
  // A state is followed by its negative, so that every limit is an upper one.
  Vector furthest_;  ///< Of the states that the task went on from.
  std::deque<Vector> ends_;
  double total_reward_ = 0;  ///< As the next, of the steps that did not end the task.
  double best_reward_ = -infinity;
  double best_end_reward_ = -infinity;
};

}  // namespace lapsrl::detail
