#pragma once

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/planners/graph/state_values.hpp>
#include <lapsrl/planners/search/cross_entropy.hpp>

namespace lapsrl::detail {

/// One episode of ValueSearch: the values of a world, and the search for each action.
class GuidedSearch {
 public:
  /// Computes values on about `states` states. `dynamics` must outlast it.
  GuidedSearch(const Dynamics& dynamics, const EnvSpec& spec, const Point& start, Index states,
               Rng rng);

  /// Of a whole episode, with its discount.
  double value(const Point& state);
  Action act(const Point& state, Index time, Rng& rng);

  void persist(Archive& archive) { plans_.persist(archive); }

 private:
  /// The return of a rollout so far, and the value of where it is.
  double outlook(Index row, Index steps_left) const;

  Matrix actions_at(const Matrix& plans, Index step) const;
  Vector plan_scores(const Matrix& plans, const Point& state, Index steps_left);

  Action act_under_noise(const Point& state, Index steps_left, Rng& rng);
  Matrix variations(const Matrix& action, Rng& rng) const;
  Vector hold_scores(const Matrix& actions, const Point& state, Index steps_left,
                     const NoiseSamples& noise);

  Space space_;
  Index horizon_;
  Vector reaches_;  ///< Empty unless the actions lack a bound.
  Matrix lattice_;
  Rollouts rollouts_;
  StateValues values_;
  CrossEntropy plans_{{}};
  bool uses_values_ = true;
  Index search_interval_ = 1;  ///< In steps. Between searches, it follows the best plan.
};

}  // namespace lapsrl::detail
