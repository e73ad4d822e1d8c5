#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/models/tables/tabulated_rewards.hpp>

namespace lapsrl::detail {

TabulatedRewards::TabulatedRewards(const EnvSpec& spec) {
  const Index states = spec.observation_space.count();
  const Index actions = spec.action_space.count();
  rewards_.resize(states, states * actions);
  ends_.resize(states, states * actions);
  end_rewards_.resize(states * actions + 1);
  Transitions batch;
  batch.actions.resize(actions * states, 1);
  for (Index state = 0; state < states; ++state) {
    batch.states.setConstant(actions * states, 1, static_cast<double>(state));
    batch.prepare_outcomes();
    for (Index row = 0; row < actions * states; ++row) {
      const auto [action, next] = std::div(row, states);
      batch.actions(row, 0) = static_cast<double>(action);
      batch.next_states(row, 0) = static_cast<double>(next);
    }
    spec.reward_function(batch);
    if (!batch.rewards.allFinite()) {
      throw InputError(
          fmt::format("the reward function gives NaN or infinity in the state {}", state));
    }
    rewards_.middleCols(state * actions, actions) = batch.rewards.reshaped(states, actions);
    ends_.middleCols(state * actions, actions) = batch.terminated.reshaped(states, actions);
  }
  if (!spec.may_terminate) ends_.setZero();
}

void TabulatedRewards::add_end(Index pair, double reward) {
  for (Average* average : {&end_rewards_[pair], &end_rewards_.back()})
    average->value += (reward - average->value) / ++average->count;
}

void TabulatedRewards::apply(Index pair, FiniteMdp& mdp) const {
  const Index states = rewards_.rows();
  auto chances = mdp.transitions.col(pair);
  mdp.rewards[pair] = chances.head(states).dot(rewards_.col(pair));
  if (mdp.states() == states) return;
  const Average& at_end = end_rewards_[pair].count > 0 ? end_rewards_[pair] : end_rewards_.back();
  mdp.rewards[pair] += chances[states] * at_end.value;
  for (Index next = 0; next < states; ++next) {
    if (ends(pair, next)) chances[states] += std::exchange(chances[next], 0);
  }
}

}  // namespace lapsrl::detail
