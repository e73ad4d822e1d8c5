#include <lapsrl/envs/discrete_mountain_car.hpp>
#include <lapsrl/envs/parts/valley.hpp>

namespace lapsrl {
namespace {

bool is_at_flag(double position, double velocity) { return position >= 0.5 && velocity >= 0; }

void discrete_car_rewards(Transitions& batch) {
  batch.rewards.fill(-1);
  for (Index i = 0; i < batch.states.rows(); ++i) {
    batch.terminated[i] = is_at_flag(batch.next_states(i, 0), batch.next_states(i, 1));
  }
}

}  // namespace

DiscreteMountainCar::DiscreteMountainCar(const Options& options)
    : Simulation(detail::published(
          {.observation_space =
               Space::box(Vector{{detail::valley::left_wall, -detail::valley::max_speed}},
                          Vector{{detail::valley::right_wall, detail::valley::max_speed}}),
           .action_space = Space::discrete(3),
           .horizon = options.horizon,
           .reward_function = discrete_car_rewards},
          options.publish_reward)) {}

Step DiscreteMountainCar::move(Point& state, const Action& action) const {
  detail::valley::drive(state, 0.001 * (action[0] - 1));
  return {.reward = -1, .terminated = is_at_flag(state[0], state[1])};
}

Point DiscreteMountainCar::initial_state(Rng& rng) const {
  return {draw_between(rng, -0.6, -0.4), 0};
}

}  // namespace lapsrl
