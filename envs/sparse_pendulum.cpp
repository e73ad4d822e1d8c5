#include <algorithm>
#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/sparse_pendulum.hpp>

namespace lapsrl {
namespace {

/// 1 up to an `excess` of 0, and then a bell that has fallen to 0.1 at `margin`.
double tolerated(double excess, double margin) {
  return excess > 0 ? std::exp(-std::numbers::ln10 * square(excess / margin)) : 1;
}

double balance_reward(double height, double speed, double torque, double effort_cost) {
  return tolerated(0.95 - height, 0.1) * tolerated(std::abs(speed) - 0.5, 0.5) -
         effort_cost * (1 - tolerated(std::abs(torque) - 0.1, 0.1));
}

EnvSpec spec_of(const SparsePendulumOptions& options) {
  const Vector bound{{1, 1, infinity}};
  const auto rewards = [cost = options.effort_cost](Transitions& batch) {
    for (Index i = 0; i < batch.states.rows(); ++i) {
      batch.rewards[i] =
          balance_reward(batch.states(i, 0), batch.states(i, 2), batch.actions(i, 0), cost);
    }
  };
  return {.observation_space = Space::box(-bound, bound),
          .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1)),
          .horizon = options.horizon,
          .may_terminate = false,
          .reward_function = rewards};
}

}  // namespace

SparsePendulum::SparsePendulum(const Options& options)
    : Simulation(detail::published(spec_of(validated(options)), options.publish_reward)),
      effort_cost_(options.effort_cost) {}

Step SparsePendulum::move(Point& state, const Action& action) const {
  constexpr double seconds = 1.0 / 80;
  constexpr double length = 0.5;
  constexpr double inertia = 0.3 * length * length;
  constexpr double friction = 0.005;
  const double torque = std::clamp(action[0], -1.0, 1.0);
  const double reward = balance_reward(std::cos(state[0]), state[1], torque, effort_cost_);
  state[1] +=
      seconds * (9.81 / length * std::sin(state[0]) + (torque - friction * state[1]) / inertia);
  state[0] = wrapped_angle(state[0] + seconds * state[1]);
  return {.reward = reward};
}

Observation SparsePendulum::observation_of(const Point& state) const {
  return {std::cos(state[0]), std::sin(state[0]), state[1]};
}

Point SparsePendulum::state_of(const Observation& observation) const {
  return {std::atan2(observation[1], observation[0]), observation[2]};
}

Point SparsePendulum::initial_state(Rng& /*rng*/) const { return {std::numbers::pi, 0}; }

}  // namespace lapsrl
