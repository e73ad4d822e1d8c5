#pragma once

#include <utility>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl::testing {

struct Played {
  double total_reward = 0;
  double optimal_value = 0;
  double regret = 0;
  Index steps = 0;
  Step last;
};

/// One episode, in an environment that has a ground truth.
inline Played play(Environment& env, Agent& agent) {
  Observation observation = env.reset();
  const GroundTruth& truth = *env.ground_truth();
  const bool has_gaps = truth.regret_kind() == RegretKind::optimality_gaps;
  const bool has_optimum = truth.regret_kind() != RegretKind::planner_shortfall;
  Played played = {.optimal_value = has_optimum ? truth.optimal_value(observation) : 0};
  const Offer* offer = env.current_offer();
  const auto choose = [&]() -> Action {
    if (offer == nullptr) return agent.act(observation);
    const Index position = agent.choose_among(observation, *offer, {}).position;
    offer->show(position, observation);
    return offer->arms[position];
  };
  if (offer == nullptr) agent.begin_episode();
  do {
    const Action action = choose();
    if (has_gaps) played.regret += truth.gap(observation, action, played.steps);
    played.last = env.step(action);
    agent.observe(observation, action, played.last);
    observation = played.last.observation;
    played.total_reward += played.last.reward;
    ++played.steps;
  } while (!played.last.terminated && !played.last.truncated);
  if (!has_gaps) played.regret = played.optimal_value - played.total_reward;
  return played;
}

/// An agent that acts by `rule(observation)`, and learns nothing.
template <class Rule>
class ScriptedAgent final : public Agent {
 public:
  explicit ScriptedAgent(Rule rule) : rule_(std::move(rule)) {}
  Action act(const Observation& observation) override { return rule_(observation); }

 private:
  Rule rule_;
};

inline auto always(const Action& action) {
  return ScriptedAgent([action](const Observation& /*observation*/) { return action; });
}

}  // namespace lapsrl::testing
