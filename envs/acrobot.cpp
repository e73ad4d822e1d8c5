#include <algorithm>
#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/acrobot.hpp>

namespace lapsrl {
namespace {

constexpr double fastest_shoulder = 4 * std::numbers::pi;
constexpr double fastest_elbow = 9 * std::numbers::pi;

/// The time derivative of the state, by the equations in Sutton and Barto's book. Each link has
/// mass 1, length 1 and moment of inertia 1, with its centre of mass in the middle.
Eigen::Vector4d acrobot_rates(const Eigen::Vector4d& state, double torque) {
  constexpr double g = 9.8;
  constexpr double elbow_inertia = 1.25;
  const double bend = std::sin(state[1]);
  const double stretch = std::cos(state[1]);
  const double shoulder_inertia = 3.5 + stretch;
  const double coupling = elbow_inertia + stretch / 2;
  const double lower_weight = g / 2 * std::sin(state[0] + state[1]);
  const double shoulder_force =
      bend * state[3] * (state[2] + state[3] / 2) - 1.5 * g * std::sin(state[0]) - lower_weight;
  const double elbow_force = torque - bend * square(state[2]) / 2 - lower_weight;
  const double determinant = shoulder_inertia * elbow_inertia - square(coupling);
  return {state[2], state[3],
          (elbow_inertia * shoulder_force - coupling * elbow_force) / determinant,
          (shoulder_inertia * elbow_force - coupling * shoulder_force) / determinant};
}

/// `height` is the tip's, above the shoulder.
Step acrobot_outcome(double height) {
  return {.reward = height > 1 ? 0.0 : -1.0, .terminated = height > 1};
}

void acrobot_rewards(Transitions& batch) {
  for (Index i = 0; i < batch.states.rows(); ++i) {
    const auto next = batch.next_states.row(i);
    const Step step = acrobot_outcome(next[1] * next[3] - next[0] * (1 + next[2]));
    batch.rewards[i] = step.reward;
    batch.terminated[i] = step.terminated;
  }
}

EnvSpec spec_of(const Acrobot::Options& options) {
  const Vector bound{{1, 1, 1, 1, fastest_shoulder, fastest_elbow}};
  return {.observation_space = Space::box(-bound, bound),
          .action_space = Space::discrete(3),
          .horizon = options.horizon,
          .reward_function = acrobot_rewards};
}

}  // namespace

Acrobot::Acrobot(const Options& options)
    : Simulation(detail::published(spec_of(options), options.publish_reward)) {}

Step Acrobot::move(Point& state, const Action& action) const {
  constexpr double seconds = 0.2;
  const double torque = action[0] - 1;
  const Eigen::Vector4d from = state.vector();
  const Eigen::Vector4d k1 = acrobot_rates(from, torque);
  const Eigen::Vector4d k2 = acrobot_rates(from + seconds / 2 * k1, torque);
  const Eigen::Vector4d k3 = acrobot_rates(from + seconds / 2 * k2, torque);
  const Eigen::Vector4d k4 = acrobot_rates(from + seconds * k3, torque);
  const Eigen::Vector4d to = from + seconds / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
  state = {wrapped_angle(to[0]), wrapped_angle(to[1]),
           std::clamp(to[2], -fastest_shoulder, fastest_shoulder),
           std::clamp(to[3], -fastest_elbow, fastest_elbow)};
  return acrobot_outcome(-std::cos(state[0]) - std::cos(state[0] + state[1]));
}

Observation Acrobot::observation_of(const Point& state) const {
  return {std::cos(state[0]), std::sin(state[0]), std::cos(state[1]),
          std::sin(state[1]), state[2],           state[3]};
}

Point Acrobot::state_of(const Observation& observation) const {
  const Observation& o = observation;
  return {std::atan2(o[1], o[0]), std::atan2(o[3], o[2]), o[4], o[5]};
}

Point Acrobot::initial_state(Rng& rng) const {
  Point state = Vector(4);
  for (Index j = 0; j < state.size(); ++j) state[j] = draw_between(rng, -0.1, 0.1);
  return state;
}

}  // namespace lapsrl
