#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/cartpole_swingup.hpp>

namespace lapsrl {
namespace {

constexpr double track_reach = 3;
constexpr double step_seconds = 0.01;
constexpr double episode_seconds = 10;

/// From the state after the step. `height` is the cosine of the angle from upright.
Step swingup_outcome(double position, double height, double spin, double action) {
  const bool is_up = height > 0.5 && std::abs(spin) < 1 && std::abs(position) < 1;
  return {.reward = (is_up ? 1 : 0) - 0.1 * std::abs(action - 1),
          .terminated = std::abs(position) > track_reach};
}

void swingup_rewards(double position_unit, Transitions& batch) {
  for (Index i = 0; i < batch.states.rows(); ++i) {
    const auto next = batch.next_states.row(i);
    const Step step =
        swingup_outcome(position_unit * next[0], next[3], next[4], batch.actions(i, 0));
    batch.rewards[i] = step.reward;
    batch.terminated[i] = step.terminated;
  }
}

EnvSpec spec_of(const CartPoleSwingUp::Options& options) {
  const Vector all{{infinity, infinity, 1, 1, infinity, infinity, 1, 1}};
  const Vector bound = all.head(options.all_observations ? 8 : 5);
  const double unit = options.all_observations ? track_reach : 1;
  return {.observation_space = Space::box(-bound, bound),
          .action_space = Space::discrete(3),
          .horizon = options.horizon,
          .reward_function = [unit](Transitions& batch) { swingup_rewards(unit, batch); }};
}

}  // namespace

CartPoleSwingUp::CartPoleSwingUp(const Options& options)
    : Simulation(detail::published(spec_of(options), options.publish_reward)),
      has_all_(options.all_observations) {}

Step CartPoleSwingUp::move(Point& state, const Action& action) const {
  const auto [position, velocity, angle, spin] =
      CartPole::state_after(step_seconds, {state[0], state[1], state[2], state[3]}, action[0] - 1);
  state = has_all_ ? Point{position, velocity, wrapped_angle(angle), spin, state[4] + step_seconds}
                   : Point{position, velocity, wrapped_angle(angle), spin};
  return swingup_outcome(position, std::cos(angle), spin, action[0]);
}

Observation CartPoleSwingUp::observation_of(const Point& state) const {
  const double sine = std::sin(state[2]);
  const double cosine = std::cos(state[2]);
  if (!has_all_) return {state[0], state[1], sine, cosine, state[3]};
  const auto is_small = [](double value) { return std::abs(value) < 1 ? 1.0 : -1.0; };
  return {state[0] / track_reach,
          state[1] / track_reach,
          sine,
          cosine,
          state[3],
          state[4] / episode_seconds,
          is_small(state[0]),
          is_small(state[3])};
}

Point CartPoleSwingUp::state_of(const Observation& observation) const {
  const Observation& o = observation;
  const double angle = std::atan2(o[2], o[3]);
  if (!has_all_) return {o[0], o[1], angle, o[4]};
  return {track_reach * o[0], track_reach * o[1], angle, o[4], episode_seconds * o[5]};
}

Point CartPoleSwingUp::initial_state(Rng& rng) const {
  Point state = {0, 0, std::numbers::pi, 0};
  for (Index j = 0; j < state.size(); ++j) state[j] += rng.uniform(-0.05, 0.05);
  return has_all_ ? Point{state[0], state[1], state[2], state[3], 0} : state;
}

}  // namespace lapsrl
