#pragma once

#include <lapsrl/planners/detail/neighbours.hpp>
#include <lapsrl/planners/detail/rollouts.hpp>

namespace lapsrl::detail {

/// The best return from any state with any number of steps left, by backward induction on a set of
/// states and interpolation between them.
class StateValues {
 public:
  /// `states` and `actions` have a row for each.
  StateValues(Rollouts& rollouts, const Matrix& states, const Matrix& actions, Index horizon,
              Rng& rng);

  /// For how many steps an action is held in one stage of the induction.
  Index hold() const { return hold_; }
  /// Whether the noise is large enough for these states to resolve, and so was allowed for.
  bool is_noisy() const { return noisy_; }

  double at(const Matrix& states, Index row, Index steps_left) const;

 private:
  void choose_resolution(Rollouts& rollouts, const Matrix& states, const Matrix& actions,
                         Index horizon, Rng& rng);

  Neighbours neighbours_;
  Index hold_ = 1;
  bool noisy_ = false;
  Matrix values_;  ///< A row for each state, and a column for each number of stages left.
};

}  // namespace lapsrl::detail
