#pragma once

#include <optional>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/planners/graph/state_values.hpp>

namespace lapsrl::detail {

/// Rollouts in one world, and the values in which they end where those are of use.
class Outlook {
 public:
  /// The length of icem's plans, and the least of those that end in values.
  static constexpr Index short_plan = 25;

  /// Computes values on about `states` states, or with 0 none. `dynamics` and `masks` must outlast
  /// it.
  Outlook(const Dynamics& dynamics, const EnvSpec& spec, const KnownMasks& masks,
          const Point& start, Index states, Rng& rng);

  Rollouts& rollouts() { return rollouts_; }
  /// The return of a rollout so far, and the value of where it is.
  double of(Index row, Index steps_left) const;
  /// Of each action when it is held from `state`, as a mean over the noise.
  Vector of_holds(const Matrix& actions, const Point& state, Index steps_left,
                  const NoiseSamples& noise);

  /// Whether a short plan needs the values at its end.
  bool uses_values() const { return uses_values_; }
  bool has_values() const { return values_.has_value(); }
  bool is_noisy() const { return values_ && values_->graph().is_noisy(); }
  /// For how many steps an action is held, so that the values can tell it from another.
  Index hold() const { return values_ ? values_->graph().typical_hold() : 1; }
  /// How many steps a plan should have.
  Index plan_length() const;
  /// Empty unless the actions lack a bound.
  const Vector& reaches() const { return reaches_; }
  const Matrix& lattice() const { return lattice_; }

 private:
  Vector reaches_;
  Matrix lattice_;
  Rollouts rollouts_;
  std::optional<StateValues> values_;
  bool uses_values_ = false;
};

}  // namespace lapsrl::detail
