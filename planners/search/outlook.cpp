#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/graph/reachable_states.hpp>
#include <lapsrl/planners/search/action_reach.hpp>
#include <lapsrl/planners/search/outlook.hpp>

namespace lapsrl::detail {

Outlook::Outlook(const Dynamics& dynamics, const EnvSpec& spec, const KnownMasks& masks,
                 const Point& start, Index states, Rng& rng)
    : reaches_(has_open_side(spec.action_space) ? action_reaches(dynamics, spec.action_space, start,
                                                                 std::min(short_plan, spec.horizon))
                                                : Vector()),
      lattice_(action_lattice(spec.action_space, reaches_)),
      // Without a discount, a plan may put its goal off until no time is left for a slip.
      rollouts_(dynamics, std::exp(-1 / static_cast<double>(spec.horizon)), &masks) {
  // Of StateValues::share_beyond(). It is under 0.4 on the pendulum and the reacher, and 0.9 or
  // more where a goal is far off.
  constexpr double least_useful_share = 0.5;
  if (states > 0) {
    values_ = StateValues::refined(rollouts_, lattice_, start, spec.horizon, states, rng);
    // The values' errors would only disturb fine control that needs no foresight.
    uses_values_ = spec.action_space.is_discrete() || is_noisy() ||
                   values_->share_beyond(short_plan, dynamics.observation_of(start), rng) >=
                       least_useful_share;
  }
  if (!uses_values_) rollouts_ = Rollouts(dynamics, 1, &masks);
}

Index Outlook::plan_length() const {
  // Longer plans mend more of the values' errors, but are harder to refine.
  constexpr Index holds_per_plan = 10;
  constexpr Index longest_plan = 150;
  return uses_values_ ? std::clamp(holds_per_plan * hold(), short_plan, longest_plan) : short_plan;
}

double Outlook::of(Index row, Index steps_left) const {
  const double weight = rollouts_.weights()[row];
  return rollouts_.returns()[row] +
         (values_ && weight > 0 ? weight * values_->at(rollouts_.observation(row), steps_left) : 0);
}

Vector Outlook::of_holds(const Matrix& actions, const Point& state, Index steps_left,
                         const NoiseSamples& noise) {
  const Index samples = noise.weights.size();
  const Index steps = std::min(hold(), steps_left);
  rollouts_.try_actions(state.vector().transpose(), actions, steps, noise);
  Vector totals = Vector::Zero(actions.rows());
  for (Index i = 0; i < actions.rows() * samples; ++i)
    totals[i / samples] += noise.weights[i % samples] * of(i, steps_left - steps);
  return totals.array().isNaN().select(-infinity, totals);
}

}  // namespace lapsrl::detail
