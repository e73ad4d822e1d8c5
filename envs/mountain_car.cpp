#include <algorithm>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/mountain_car.hpp>
#include <lapsrl/envs/parts/valley.hpp>

namespace lapsrl {
namespace {

namespace valley = detail::valley;

constexpr double goal = 0.45;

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

double rounded(double value) {
  const volatile auto single = static_cast<float>(value);  // GCC's vectoriser can drop the cast.
  return single;
}

}  // namespace

MountainCar::MountainCar(const Options& options)
    : Simulation(detail::published(
          {.observation_space =
               Space::box(Vector{{rounded(valley::left_wall), rounded(-valley::max_speed)}},
                          Vector{{rounded(valley::right_wall), rounded(valley::max_speed)}}),
           .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1)),
           .horizon = options.horizon,
           .reward_function = mountain_car_rewards,
           .lookahead = 120},
          options.publish_reward)) {}

Step MountainCar::move(Point& state, const Action& action) const {
  valley::drive(state, 0.0015 * std::clamp(action[0], -1.0, 1.0));
  Step step = outcome(state[0], state[1], action[0]);
  state = {rounded(state[0]), rounded(state[1])};
  return step;
}

Point MountainCar::initial_state(Rng& rng) const {
  return {rounded(draw_between(rng, -0.6, -0.4)), 0};
}

}  // namespace lapsrl
