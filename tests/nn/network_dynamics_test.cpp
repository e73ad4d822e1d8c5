#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/nn/network_dynamics.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

constexpr Index batch_rows = 5;

/// Of three entries in a state, the last two being an angle, and two in an action.
NetworkDynamics random_dynamics(NetworkDynamicsOptions options, Rng& rng) {
  ScaledNetwork model{Network({5, {12}, 3 + OutcomeColumns::count, Activation::centered_relu}),
                      {Vector::Constant(5, 0.1), Vector::LinSpaced(5, 0.5, 2)},
                      {Vector::Constant(6, 0.05), Vector::LinSpaced(6, 0.1, 1)}};
  model.network.draw_parameters(rng);
  options.states = Space::unbounded(3);
  options.noise = Vector::Constant(3, 0.1);
  return {std::move(model), std::move(options)};
}

Matrix normal_rows(Index columns, Rng& rng) {
  Matrix values(batch_rows, columns);
  for (double& value : values.reshaped()) value = rng.normal();
  return values;
}

}  // namespace

TEST_CASE("the gradient of a step is its slope, with angles, ends, limits and a reward function") {
  const RewardFunction reward = [](Transitions& batch) {
    batch.rewards = batch.states.col(0).cwiseProduct(batch.actions.col(1)) +
                    batch.next_states.col(0).cwiseAbs2();
  };
  const std::vector<AnglePair> angles{{.cosine = 1, .sine = 2, .sine_radius = 2}};
  const std::vector<StateLimit> limits{{2, -0.3, -1}, {2, 0.3, 1}};
  Rng rng(1);
  for (const NetworkDynamicsOptions& options : {NetworkDynamicsOptions{},
                                                {.has_ends = true},
                                                {.has_ends = true, .limits = limits},
                                                {.angles = angles},
                                                {.reward = reward, .has_ends = true}}) {
    const NetworkDynamics dynamics = random_dynamics(options, rng);
    const std::unique_ptr<DynamicsPass> pass = dynamics.make_pass();
    SoftTransitions batch{{normal_rows(3, rng), normal_rows(2, rng)}};
    batch.prepare_outcomes();
    const Matrix noise = normal_rows(3, rng);
    SoftTransitions gradient;
    gradient.next_states = normal_rows(3, rng);
    gradient.rewards = normal_rows(1, rng);
    gradient.end_chances = normal_rows(1, rng);
    const auto loss = [&] {
      pass->forward(batch, noise);
      return gradient.next_states.cwiseProduct(batch.next_states).sum() +
             gradient.rewards.dot(batch.rewards) + gradient.end_chances.dot(batch.end_chances);
    };
    loss();
    pass->backward(batch, gradient);

    const auto check = [&](Matrix& values, const Matrix& slopes) {
      constexpr double step = 3e-3;
      for (Index k = 0; k < values.size(); ++k) {
        values(k) += step;
        const double above = loss();
        values(k) -= 2 * step;
        const double below = loss();
        values(k) += step;
        CHECK_NEAR(slopes(k), (above - below) / (2 * step), 5e-3 * (1 + std::abs(slopes(k))));
      }
    };
    check(batch.states, gradient.states);
    check(batch.actions, gradient.actions);
  }
}
