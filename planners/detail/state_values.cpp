#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/core/detail/quantiles.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/detail/state_values.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index most_stages = 200;
constexpr Index samples_per_backup = 8;
constexpr Index rows_per_batch = 128;

/// Where a state, an action and one sample of the noise lead in a stage, times that sample's
/// weight.
struct Outcome {
  double reward;
  double weight;
  Neighbours::Blend next;
};

}  // namespace

// A stage must be long enough that different actions end among different states, or interpolation
// blurs the choice. It must not be so long that the state moves far while the action cannot change.
void StateValues::choose_resolution(Rollouts& rollouts, const Matrix& states, const Matrix& actions,
                                    Index horizon, Rng& rng) {
  constexpr double spacings_apart = 2;
  constexpr double furthest_move = 0.7;
  const Index count = std::min(states.rows(), rows_per_batch);
  const Matrix from = states.topRows(count);
  const auto moved = [&](Index action, const Matrix& normals) -> Matrix {
    rollouts.start(from);
    rollouts.step(actions.row(action).replicate(count, 1), normals);
    return rollouts.states();
  };
  const auto typical_length = [&](const Matrix& differences) {
    const Vector lengths = neighbours_.lengths(differences);
    return middle_of(std::span(lengths.data(), lengths.size()));
  };
  const Matrix plain = moved(0, {});
  double effect = 0;
  for (Index action = 1; action < actions.rows(); ++action) {
    effect = std::max(effect, typical_length(moved(action, {}) - plain));
  }
  std::vector<double> spacings(count);
  for (Index i = 0; i < count; ++i) spacings[i] = neighbours_.near(from, i).reach;
  const double spacing = middle_of(spacings);
  const double motion = std::max(typical_length(plain - from), effect);
  const double steps =
      std::min(spacings_apart * spacing / (effect + 1e-300), furthest_move / (motion + 1e-300));
  hold_ = std::llround(std::clamp(steps, 1.0, std::max(1.0, static_cast<double>(horizon) / 20)));

  Matrix normals(count, rollouts.noise_dimension());
  rng.fill_normal(normals);
  const double noise = typical_length(moved(0, normals) - plain);
  noisy_ = noise * std::sqrt(static_cast<double>(hold_)) > spacing;
}

StateValues::StateValues(Rollouts& rollouts, const Matrix& states, const Matrix& actions,
                         Index horizon, Rng& rng)
    : neighbours_(states) {
  choose_resolution(rollouts, states, actions, horizon, rng);
  const Index samples = noisy_ ? samples_per_backup : 1;
  const Index per_state = actions.rows() * samples;
  const Index group = std::max<Index>(rows_per_batch / per_state, 1);
  std::vector<Outcome> outcomes;
  outcomes.reserve(states.rows() * per_state);
  double lowest = 0;
  for (Index first = 0; first < states.rows(); first += group) {
    const Index rows = std::min(group, states.rows() - first) * per_state;
    const NoiseSamples noise(samples, rollouts.noise_dimension(), rng);
    Matrix from(rows, states.cols());
    Matrix taken(rows, actions.cols());
    for (Index i = 0; i < rows; ++i) {
      from.row(i) = states.row(first + i / per_state);
      taken.row(i) = actions.row(i % per_state / samples);
    }
    // One draw, spread over the stage's steps, has the variance of their sum.
    const Matrix normals =
        noise.normals.replicate(rows / samples, 1) / std::sqrt(static_cast<double>(hold_));
    rollouts.start(std::move(from));
    for (Index t = 0; t < hold_; ++t) rollouts.step(taken, normals);
    for (Index i = 0; i < rows; ++i) {
      const double share = noise.weights[i % samples];
      const double reward = rollouts.returns()[i];
      if (reward > -infinity) lowest = std::min(lowest, reward);
      outcomes.push_back({reward > -infinity ? share * reward : reward,
                          share * rollouts.weights()[i], neighbours_.near(rollouts.states(), i)});
    }
  }

  const Index stages = std::min((horizon + hold_ - 1) / hold_, most_stages);
  values_.setZero(states.rows(), stages + 1);
  for (Index stage = 1; stage <= stages; ++stage) {
    const double* later = values_.col(stage - 1).data();
    const Outcome* outcome = outcomes.data();
    for (Index state = 0; state < states.rows(); ++state) {
      double best =
          lowest * static_cast<double>(stage);  // For a state from which all paths overflow.
      for (Index action = 0; action < actions.rows(); ++action) {
        double sum = 0;
        for (Index k = 0; k < samples; ++k, ++outcome)
          sum += outcome->reward + outcome->weight * outcome->next.of(later);
        best = std::max(best, sum);
      }
      values_(state, stage) = best;
    }
  }
}

double StateValues::at(const Matrix& states, Index row, Index steps_left) const {
  const Index stage = std::min((steps_left + hold_ / 2) / hold_, values_.cols() - 1);
  return stage > 0 ? neighbours_.near(states, row).of(values_.col(stage).data()) : 0;
}

}  // namespace lapsrl::detail
