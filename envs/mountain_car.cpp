#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/mountain_car.hpp>

namespace lapsrl {
namespace {

constexpr double left_wall = -1.2;
constexpr double right_wall = 0.6;
constexpr double goal = 0.45;
constexpr double max_car_speed = 0.07;

/// From the state after the step. The effort is that of the action before it is clipped.
Step outcome(double position, double velocity, double action) {
  const bool arrived = position >= goal && velocity >= 0;
  return {.reward = (arrived ? 100 : 0) - 0.1 * square(action), .terminated = arrived};
}

void mountain_car_rewards(Transitions& batch) {
  for (Index i = 0; i < batch.states.rows(); ++i) {
    const Step step =
        outcome(batch.next_states(i, 0), batch.next_states(i, 1), batch.actions(i, 0));
    batch.rewards[i] = step.reward;
    batch.terminated[i] = step.terminated;
  }
}

double rounded(double value) { return static_cast<float>(value); }

}  // namespace

MountainCar::MountainCar(const Options& options)
    : Simulation(
          {.observation_space = Space::box(Vector{{rounded(left_wall), rounded(-max_car_speed)}},
                                           Vector{{rounded(right_wall), rounded(max_car_speed)}}),
           .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1)),
           .horizon = options.horizon,
           .reward_function = mountain_car_rewards,
           .lookahead = 120}) {}

Step MountainCar::move(Point& state, const Action& action) const {
  const double push = 0.0015 * std::clamp(action[0], -1.0, 1.0) - 0.0025 * std::cos(3 * state[0]);
  double velocity = std::clamp(state[1] + push, -max_car_speed, max_car_speed);
  const double position = std::clamp(state[0] + velocity, left_wall, right_wall);
  if (position == left_wall && velocity < 0) velocity = 0;
  state[0] = rounded(position);
  state[1] = rounded(velocity);
  return outcome(position, velocity, action[0]);
}

Point MountainCar::initial_state(Rng& rng) const { return {rounded(rng.uniform(-0.6, -0.4)), 0}; }

}  // namespace lapsrl
