#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/graph/reachable_states.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/search/action_reach.hpp>
#include <lapsrl/planners/search/guided_search.hpp>

namespace lapsrl::detail {
namespace {

/// The length of icem's plans, and the least of those that end in values.
constexpr Index short_plan = 25;
constexpr Index longest_plan = 150;
/// Longer plans mend more of the values' errors, but are harder to refine.
constexpr Index holds_per_plan = 10;
/// A longer plan is searched less often, so that a step costs the same.
constexpr Index searches_per_plan = 25;
/// Of StateValues::share_beyond(). It is under 0.4 on the pendulum and the reacher, and 0.9 or more
/// where a goal is far off.
constexpr double least_useful_share = 0.5;
/// Half or less of icem's effort is enough where values guide the search.
const IcemOptions guided_effort{.population = 32, .iterations = 3, .elites = 6};

/// A plan holds a preference for each discrete action, and takes the first that it likes most.
Index preferred_action(const auto& preferences) {
  Index action = 0;
  preferences.maxCoeff(&action);
  return action;
}

}  // namespace

GuidedSearch::GuidedSearch(const Dynamics& dynamics, const EnvSpec& spec, const Point& start,
                           Index states, Rng rng)
    : space_(spec.action_space),
      horizon_(spec.horizon),
      reaches_(has_open_side(space_)
                   ? action_reaches(dynamics, space_, start, std::min(short_plan, horizon_))
                   : Vector()),
      lattice_(action_lattice(space_, reaches_)),
      // Without a discount, a plan may put its goal off until no time is left for a slip.
      rollouts_(dynamics, std::exp(-1 / static_cast<double>(horizon_))),
      values_(StateValues::refined(rollouts_, lattice_, start, horizon_, states, rng)) {
  // The values' errors would only disturb fine control that needs no foresight.
  Index steps = short_plan;
  uses_values_ =
      space_.is_discrete() || values_.graph().is_noisy() ||
      values_.share_beyond(steps, dynamics.observation_of(start), rng) >= least_useful_share;
  if (uses_values_) {
    steps = std::clamp(holds_per_plan * values_.graph().typical_hold(), short_plan, longest_plan);
    search_interval_ = std::max<Index>(steps / searches_per_plan, 1);
    plans_ = CrossEntropy(guided_effort);
  } else {
    rollouts_ = Rollouts(dynamics, 1);
  }
  const Vector ones = Vector::Ones(space_.count());
  plans_.restart(space_.is_discrete() ? Space::box(-ones, ones) : space_,
                 std::min(steps, horizon_));
  if (has_open_side(space_)) plans_.set_reaches(reaches_);
}

double GuidedSearch::value(const Point& state) {
  rollouts_.start(state);
  return outlook(0, horizon_);
}

Action GuidedSearch::act(const Point& state, Index time, Rng& rng) {
  const Index steps_left = horizon_ - time;
  if (values_.graph().is_noisy()) return act_under_noise(state, steps_left, rng);
  const auto score = [&](const Matrix& plans, Vector& scores) {
    scores = plan_scores(plans, state, steps_left);
    // Where nothing is to be gained in this world, a random plan at least brings new data.
    if (uses_values_ && scores.minCoeff() == scores.maxCoeff()) rng.fill_normal(scores);
  };
  if (time % search_interval_ == 0 || !plans_.has_searched()) plans_.search(score, rng);
  Point first = plans_.advance();
  return space_.is_discrete() ? Action(preferred_action(first.vector())) : first;
}

double GuidedSearch::outlook(Index row, Index steps_left) const {
  const double weight = rollouts_.weights()[row];
  return rollouts_.returns()[row] +
         (weight > 0 ? weight * values_.at(rollouts_.observation(row), steps_left) : 0);
}

Matrix GuidedSearch::actions_at(const Matrix& plans, Index step) const {
  const Eigen::Ref<const Matrix> points = plans_.points_at(plans, step);
  if (!space_.is_discrete()) return points;
  Matrix actions(plans.rows(), 1);
  for (Index i = 0; i < plans.rows(); ++i)
    actions(i, 0) = static_cast<double>(preferred_action(points.row(i)));
  return actions;
}

/// A plan is judged halfway and at its end, as its first steps matter most and its last are the
/// least refined.
Vector GuidedSearch::plan_scores(const Matrix& plans, const Point& state, Index steps_left) {
  const Index steps = std::min(plans_.steps(), steps_left);
  const Index checks = uses_values_ ? 2 : 1;
  Vector scores = Vector::Zero(plans.rows());
  rollouts_.start(state, plans.rows());
  for (Index check = 1, t = 0; check <= checks; ++check) {
    for (; t * checks < check * steps; ++t) rollouts_.step(actions_at(plans, t));
    if (!uses_values_) return rollouts_.returns();
    for (Index i = 0; i < scores.size(); ++i) scores[i] += outlook(i, steps_left - t);
  }
  return scores;
}

/// Later actions answer to the noise. The values know that, and a fixed plan does not, so this
/// looks one hold ahead.
Action GuidedSearch::act_under_noise(const Point& state, Index steps_left, Rng& rng) {
  constexpr int refinements = 2;
  constexpr Index samples = 32;
  const NoiseSamples noise(samples, rollouts_.noise_dimension(), rng);
  const auto best_of = [&](const Matrix& actions) -> Matrix {
    return actions.row(random_argmax(hold_scores(actions, state, steps_left, noise), rng));
  };
  Matrix best = best_of(lattice_);
  for (int k = 0; k < refinements && !space_.is_discrete(); ++k)
    best = best_of(variations(best, rng));
  return best.row(0).transpose();
}

/// `action`, and actions near it on scales from a hundredth of their range to half of it.
Matrix GuidedSearch::variations(const Matrix& action, Rng& rng) const {
  constexpr Index count = 6;
  Matrix actions = action.replicate(count, 1);
  for (Index i = 1; i < count; ++i) {
    const double scale = 0.5 * std::pow(0.02, rng.uniform());
    for (Index j = 0; j < actions.cols(); ++j) {
      const double range = lattice_.col(j).maxCoeff() - lattice_.col(j).minCoeff();
      actions(i, j) = std::clamp(actions(i, j) + scale * range * rng.normal(), space_.low()[j],
                                 space_.high()[j]);
    }
  }
  return actions;
}

Vector GuidedSearch::hold_scores(const Matrix& actions, const Point& state, Index steps_left,
                                 const NoiseSamples& noise) {
  const Index samples = noise.weights.size();
  const Index steps = std::min(values_.graph().typical_hold(), steps_left);
  rollouts_.try_actions(state.vector().transpose(), actions, steps, noise);
  Vector totals = Vector::Zero(actions.rows());
  for (Index i = 0; i < actions.rows() * samples; ++i)
    totals[i / samples] += noise.weights[i % samples] * outlook(i, steps_left - steps);
  return totals.array().isNaN().select(-infinity, totals);
}

}  // namespace lapsrl::detail
