#include <fmt/format.h>

#include <lapsrl/models/tables/tabulated_rewards.hpp>

namespace lapsrl::detail {

TabulatedRewards::TabulatedRewards(const EnvSpec& spec, const FiniteStates& numbered) {
  const Index states = numbered.count();
  const Index actions = spec.action_space.count();
  rewards_.resize(states, states * actions);
  ends_.resize(states, states * actions);
  end_rewards_.resize(states * actions + 1);
  Matrix observations(states, spec.observation_space.dimension());
  for (Index state = 0; state < states; ++state)
    observations.row(state) = numbered.observation(state);
  Transitions batch;
  batch.actions.resize(actions * states, 1);
  for (Index state = 0; state < states; ++state) {
    batch.states = observations.row(state).replicate(actions * states, 1);
    for (Index action = 0; action < actions; ++action)
      batch.actions.middleRows(action * states, states).setConstant(static_cast<double>(action));
    batch.prepare_outcomes();
    batch.next_states = observations.replicate(actions, 1);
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

double TabulatedRewards::apply(Index pair, std::span<SparseMdp::Outcome> outcomes) const {
  const Index terminal = rewards_.rows();
  const Average& at_end = end_rewards_[pair].count > 0 ? end_rewards_[pair] : end_rewards_.back();
  double mean = 0;
  for (auto& [next, chance] : outcomes) {
    mean += chance * (next == terminal ? at_end.value : rewards_(next, pair));
    if (next != terminal && ends(pair, next)) next = terminal;
  }
  return mean;
}

}  // namespace lapsrl::detail
