#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/planners/graph/state_graph.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index rows_per_batch = 128;
constexpr double fewest_holds = 20;  // In an episode.
constexpr Index enough_stages = 200;
constexpr Index most_noise_pairs = 4;
constexpr Index most_outcomes = 1'000'000;

Matrix observations_of(Rollouts& rollouts, const Matrix& states) {
  rollouts.start_each(states);
  return rollouts.observations();
}

double median_of(const Vector& values) {
  return middle_of(std::span(values.data(), values.size()));
}

}  // namespace

StateGraph::StateGraph(Rollouts& rollouts, const Matrix& states, const Matrix& actions,
                       Index horizon, Rng& rng)
    : neighbours_(observations_of(rollouts, states)), actions_(actions.rows()) {
  const Index count = states.rows();
  const Index group = std::max<Index>(rows_per_batch / actions_, 1);
  Vector steps(count);
  for (Index first = 0; first < count; first += group) {
    const Index size = std::min(group, count - first);
    steps.segment(first, size) = holds(rollouts, states.middleRows(first, size), actions);
  }
  steps = steps.cwiseMin(static_cast<double>(horizon) / fewest_holds).cwiseMax(1);
  const Index typical = std::min(count, rows_per_batch);
  typical_hold_ = std::llround(median_of(steps.tail(typical)));
  stage_ =
      std::max<Index>(std::min<Index>((horizon + enough_stages - 1) / enough_stages, typical_hold_),
                      typical_hold_ / 2);
  if (resolves_noise(rollouts, states.bottomRows(typical), actions, rng)) {
    samples_ = 2 * std::clamp<Index>(most_outcomes / (2 * count * actions_), 1, most_noise_pairs);
  }

  outcomes_.resize(count * actions_ * samples_);
  std::map<Index, std::vector<Index>> waiting;
  for (Index state = 0; state < count; ++state) {
    durations_.push_back(
        std::max<Index>(std::llround(steps[state] / static_cast<double>(stage_)), 1));
    std::vector<Index>& rows = waiting[durations_.back()];
    rows.push_back(state);
    if (std::ssize(rows) * samples_ >= group)
      find_outcomes(rollouts, states, std::exchange(rows, {}), actions, rng);
  }
  for (const auto& [duration, rows] : waiting) {
    if (!rows.empty()) find_outcomes(rollouts, states, rows, actions, rng);
  }
}

// A hold must be long enough that different actions end among different states, or interpolation
// blurs the choice. It must not be so long that the state moves far while the action cannot change.
Vector StateGraph::holds(Rollouts& rollouts, const Matrix& states, const Matrix& actions) const {
  constexpr double spacings_apart = 2;
  constexpr double furthest_move = 1.2;  // In spreads of the states.
  constexpr double tiny = 1e-300;
  const Matrix before = observations_of(rollouts, states);
  rollouts.try_actions(states, actions, 1, {});
  const Matrix after = rollouts.observations();
  Vector steps(states.rows());
  for (Index i = 0; i < steps.size(); ++i) {
    const auto ends = after.middleRows(i * actions_, actions_);
    const double effect = neighbours_.lengths(ends.rowwise() - ends.row(0)).maxCoeff();
    const double motion = neighbours_.lengths(ends.rowwise() - before.row(i)).maxCoeff();
    const double spacing = neighbours_.near(before.row(i).transpose()).reach;
    steps[i] =
        std::min(spacings_apart * spacing / (effect + tiny), furthest_move / (motion + tiny));
  }
  return steps;
}

bool StateGraph::resolves_noise(Rollouts& rollouts, const Matrix& states, const Matrix& actions,
                                Rng& rng) const {
  // Each action has its turn, as one alone may lead to a bound that hides the noise.
  Matrix taken(states.rows(), actions.cols());
  for (Index i = 0; i < taken.rows(); ++i) taken.row(i) = actions.row(i % actions.rows());
  rollouts.start_each(states);
  rollouts.step(taken);
  const Matrix plain = rollouts.observations();
  Matrix normals(states.rows(), rollouts.noise_dimension());
  rng.fill_normal(normals);
  rollouts.start_each(states);
  rollouts.step(taken, normals);
  const double noise = median_of(neighbours_.lengths(rollouts.observations() - plain));
  Vector spacings(states.rows());
  for (Index i = 0; i < spacings.size(); ++i)
    spacings[i] = neighbours_.near(plain.row(i).transpose()).reach;
  return noise * std::sqrt(static_cast<double>(typical_hold_)) > median_of(spacings);
}

void StateGraph::find_outcomes(Rollouts& rollouts, const Matrix& states,
                               const std::vector<Index>& rows, const Matrix& actions, Rng& rng) {
  const NoiseSamples noise(samples_, rollouts.noise_dimension(), rng);
  rollouts.try_actions(states(rows, Eigen::indexing::all), actions, durations_[rows[0]] * stage_,
                       noise);
  const Index per_state = actions_ * samples_;
  for (Index i = 0; i < rollouts.returns().size(); ++i) {
    const double share = noise.weights[i % samples_];
    const double reward = rollouts.returns()[i];
    if (reward > -infinity) lowest_reward_ = std::min(lowest_reward_, reward);
    outcomes_[rows[i / per_state] * per_state + i % per_state] = {
        reward > -infinity ? share * reward : reward, share * rollouts.weights()[i],
        neighbours_.near(rollouts.observation(i))};
  }
}

std::optional<Index> StateGraph::successor(Index state, Index action, Rng& rng) const {
  const Outcome& outcome = outcomes_[(state * actions_ + action) * samples_ + rng.index(samples_)];
  if (outcome.weight == 0) return {};
  std::size_t k = 0;
  for (double left = rng.uniform(); k + 1 < Neighbours::count; ++k) {
    left -= outcome.next.weights[k];
    if (left < 0) break;
  }
  return outcome.next.points[k];
}

}  // namespace lapsrl::detail
