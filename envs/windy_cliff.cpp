#include <lapsrl/envs/windy_cliff.hpp>

namespace lapsrl {
namespace {

void cliff_rewards(Transitions& batch) {
  batch.terminated = batch.next_states.col(0).array() > 1;
  batch.rewards = batch.terminated.select(0, batch.next_states.col(0));
}

}  // namespace

WindyCliff::WindyCliff(const Options& options)
    : Environment(detail::published({.observation_space = Space::unbounded(1),
                                     .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1)),
                                     .horizon = validated(options).horizon,
                                     .reward_function = cliff_rewards},
                                    options.publish_reward)),
      wind_std_(options.wind_std) {}

void WindyCliff::simulate_with(Transitions& batch, const Matrix& normals) const {
  batch.next_states = batch.states + 0.3 * batch.actions.cwiseMax(-1).cwiseMin(1);
  if (normals.size() > 0) batch.next_states += wind_std_ * normals;
  cliff_rewards(batch);
}

Observation WindyCliff::start(Rng& /*rng*/) {
  last_.next_states.setZero(1, 1);
  return {0.0};
}

Step WindyCliff::advance(const Action& action, Rng& rng) {
  last_.states = last_.next_states;
  last_.actions = action.vector();
  last_.prepare_outcomes();
  simulate_with(last_, Matrix::Constant(1, 1, rng.normal()));
  return {.observation = {last_.next_states(0, 0)},
          .reward = last_.rewards[0],
          .terminated = last_.terminated[0]};
}

}  // namespace lapsrl
