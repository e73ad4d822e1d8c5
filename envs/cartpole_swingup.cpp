#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/cartpole_swingup.hpp>

namespace lapsrl {
namespace {

/// From the state after the step. `height` is the cosine of the angle from upright.
Step swingup_outcome(double position, double height, double spin, double action) {
  const bool is_up = height > 0.5 && std::abs(spin) < 1 && std::abs(position) < 1;
  return {.reward = (is_up ? 1 : 0) - 0.1 * std::abs(action - 1),
          .terminated = std::abs(position) > 3};
}

void swingup_rewards(Transitions& batch) {
  for (Index i = 0; i < batch.states.rows(); ++i) {
    const auto next = batch.next_states.row(i);
    const Step step = swingup_outcome(next[0], next[3], next[4], batch.actions(i, 0));
    batch.rewards[i] = step.reward;
    batch.terminated[i] = step.terminated;
  }
}

EnvSpec spec_of(const CartPoleSwingUp::Options& options) {
  const Vector bound{{infinity, infinity, 1, 1, infinity}};
  return {.observation_space = Space::box(-bound, bound),
          .action_space = Space::discrete(3),
          .horizon = options.horizon,
          .reward_function = swingup_rewards};
}

}  // namespace

CartPoleSwingUp::CartPoleSwingUp(const Options& options)
    : Simulation(detail::published(spec_of(options), options.publish_reward)) {}

Step CartPoleSwingUp::move(Point& state, const Action& action) const {
  const auto [position, velocity, angle, spin] =
      CartPole::state_after(0.01, {state[0], state[1], state[2], state[3]}, action[0] - 1);
  state = {position, velocity, wrapped_angle(angle), spin};
  return swingup_outcome(position, std::cos(angle), spin, action[0]);
}

Observation CartPoleSwingUp::observation_of(const Point& state) const {
  return {state[0], state[1], std::sin(state[2]), std::cos(state[2]), state[3]};
}

Point CartPoleSwingUp::state_of(const Observation& observation) const {
  const Observation& o = observation;
  return {o[0], o[1], std::atan2(o[2], o[3]), o[4]};
}

Point CartPoleSwingUp::initial_state(Rng& rng) const {
  Point state = {0, 0, std::numbers::pi, 0};
  for (Index j = 0; j < state.size(); ++j) state[j] += rng.uniform(-0.05, 0.05);
  return state;
}

}  // namespace lapsrl
