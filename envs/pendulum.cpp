#include <algorithm>
#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/pendulum.hpp>

namespace lapsrl {
namespace {

using std::numbers::pi;

constexpr double max_swing_speed = 8;
constexpr double max_torque = 2;
constexpr double pendulum_time_step = 0.05;

/// `angle` is between -pi and pi.
double reward(double angle, double speed, double torque) {
  return -(square(angle) + 0.1 * square(speed) + 0.001 * square(torque));
}

void pendulum_rewards(Transitions& batch) {
  for (Index i = 0; i < batch.states.rows(); ++i) {
    batch.rewards[i] =
        reward(std::atan2(batch.states(i, 1), batch.states(i, 0)), batch.states(i, 2),
               std::clamp(batch.actions(i, 0), -max_torque, max_torque));
  }
}

}  // namespace

Pendulum::Pendulum(const Options& options)
    : Simulation(detail::published(
          {.observation_space =
               Space::box(Vector{{-1, -1, -max_swing_speed}}, Vector{{1, 1, max_swing_speed}}),
           .action_space =
               Space::box(Vector::Constant(1, -max_torque), Vector::Constant(1, max_torque)),
           .horizon = options.horizon,
           .may_terminate = false,
           .reward_function = pendulum_rewards,
           .lookahead = 25},
          options.publish_reward)) {}

Step Pendulum::move(Point& state, const Action& action) const {
  const double angle = state[0];
  const double speed = state[1];
  const double torque = std::clamp(action[0], -max_torque, max_torque);
  // A uniform rod of mass 1 and length 1, under a gravity of 10.
  state[1] = std::clamp(speed + (15 * std::sin(angle) + 3 * torque) * pendulum_time_step,
                        -max_swing_speed, max_swing_speed);
  state[0] = angle + state[1] * pendulum_time_step;
  Step step;
  step.reward = reward(angle - 2 * pi * std::floor(angle / (2 * pi) + 0.5), speed, torque);
  return step;
}

Observation Pendulum::observation_of(const Point& state) const {
  return {std::cos(state[0]), std::sin(state[0]), state[1]};
}

Point Pendulum::state_of(const Observation& observation) const {
  return {std::atan2(observation[1], observation[0]), observation[2]};
}

Point Pendulum::initial_state(Rng& rng) const {
  const double angle = reset_option("x_init", pi);
  const double speed = reset_option("y_init", 1);
  return {rng.uniform(-angle, angle), rng.uniform(-speed, speed)};
}

}  // namespace lapsrl
