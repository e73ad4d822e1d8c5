#include <algorithm>
#include <cmath>
#include <limits>

#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/search/action_reach.hpp>
#include <lapsrl/planners/search/guided_search.hpp>

namespace lapsrl::detail {
namespace {

/// A longer plan is searched less often, so that a step costs the same.
constexpr Index searches_per_plan = 25;
/// Half or less of icem's effort is enough where values guide the search.
const IcemOptions guided_effort{.population = 32, .iterations = 3, .elites = 6};

/// A plan holds a preference for each discrete action, and takes the first that it likes most.
Index preferred_action(const auto& preferences, const Mask& mask) {
  Index best = -1;
  for (Index action = 0; action < preferences.size(); ++action) {
    if (allows(mask, action) && (best < 0 || preferences[action] > preferences[best]))
      best = action;
  }
  return best;
}

}  // namespace

GuidedSearch::GuidedSearch(const Dynamics& dynamics, const EnvSpec& spec, const KnownMasks& masks,
                           const Point& start, Index states, Rng rng)
    : space_(spec.action_space),
      horizon_(spec.horizon),
      outlook_(dynamics, spec, masks, start, states, rng) {
  const Index steps = outlook_.plan_length();
  if (outlook_.uses_values()) {
    search_interval_ = std::max<Index>(steps / searches_per_plan, 1);
    plans_ = CrossEntropy(guided_effort);
  }
  const Vector ones = Vector::Ones(space_.count());
  plans_.restart(space_.is_discrete() ? Space::box(-ones, ones) : space_,
                 std::min(steps, horizon_));
  if (has_open_side(space_)) plans_.set_reaches(outlook_.reaches());
}

double GuidedSearch::value(const Point& state) {
  outlook_.rollouts().start(state);
  return outlook_.of(0, horizon_);
}

Action GuidedSearch::act(const Point& state, const Mask& mask, Index time, Rng& rng) {
  const Index steps_left = horizon_ - time;
  if (outlook_.is_noisy()) return act_under_noise(state, mask, steps_left, rng);
  const auto score = [&](const Matrix& plans, Vector& scores) {
    scores = plan_scores(plans, state, mask, steps_left);
    // Where nothing is to be gained in this world, a random plan at least brings new data.
    if (outlook_.uses_values() && scores.minCoeff() == scores.maxCoeff()) rng.fill_normal(scores);
  };
  if (time % search_interval_ == 0 || !plans_.has_searched()) plans_.search(score, rng);
  Point first = plans_.advance();
  return space_.is_discrete() ? Action(preferred_action(first.vector(), mask)) : first;
}

Matrix GuidedSearch::actions_at(const Matrix& plans, Index step, const Mask& mask) const {
  const Eigen::Ref<const Matrix> points = plans_.points_at(plans, step);
  if (!space_.is_discrete()) return points;
  Matrix actions(plans.rows(), 1);
  for (Index i = 0; i < plans.rows(); ++i)
    actions(i, 0) = static_cast<double>(preferred_action(points.row(i), mask));
  return actions;
}

/// A plan is judged halfway and at its end, as its first steps matter most and its last are the
/// least refined.
Vector GuidedSearch::plan_scores(const Matrix& plans, const Point& state, const Mask& mask,
                                 Index steps_left) {
  Rollouts& rollouts = outlook_.rollouts();
  const Index steps = std::min(plans_.steps(), steps_left);
  const Index checks = outlook_.uses_values() ? 2 : 1;
  Vector scores = Vector::Zero(plans.rows());
  rollouts.start(state, plans.rows());
  for (Index check = 1, t = 0; check <= checks; ++check) {
    for (; t * checks < check * steps; ++t)
      rollouts.step(actions_at(plans, t, t == 0 ? mask : Mask()));
    if (!outlook_.uses_values()) return rollouts.returns();
    for (Index i = 0; i < scores.size(); ++i) scores[i] += outlook_.of(i, steps_left - t);
  }
  return scores;
}

/// Later actions answer to the noise. The values know that, and a fixed plan does not, so this
/// looks one hold ahead.
Action GuidedSearch::act_under_noise(const Point& state, const Mask& mask, Index steps_left,
                                     Rng& rng) {
  constexpr int refinements = 2;
  constexpr Index samples = 32;
  const NoiseSamples noise(samples, outlook_.rollouts().noise_dimension(), rng);
  const auto best_of = [&](const Matrix& actions) -> Matrix {
    // A score may itself be minus infinity, and must still beat what is ruled out.
    const Vector scores = outlook_.of_holds(actions, state, steps_left, noise)
                              .cwiseMax(std::numeric_limits<double>::lowest());
    return actions.row(random_argmax(masked(scores, mask), rng));
  };
  Matrix best = best_of(outlook_.lattice());
  for (int k = 0; k < refinements && !space_.is_discrete(); ++k)
    best = best_of(variations(best, rng));
  return best.row(0).transpose();
}

/// `action`, and actions near it on scales from a hundredth of their range to half of it.
Matrix GuidedSearch::variations(const Matrix& action, Rng& rng) const {
  constexpr Index count = 6;
  const Matrix& lattice = outlook_.lattice();
  Matrix actions = action.replicate(count, 1);
  for (Index i = 1; i < count; ++i) {
    const double scale = 0.5 * std::pow(0.02, rng.uniform());
    for (Index j = 0; j < actions.cols(); ++j) {
      const double range = lattice.col(j).maxCoeff() - lattice.col(j).minCoeff();
      actions(i, j) = std::clamp(actions(i, j) + scale * range * rng.normal(), space_.low()[j],
                                 space_.high()[j]);
    }
  }
  return actions;
}

}  // namespace lapsrl::detail
