#pragma once

// Small games, as configs spell them, whose agents have between them every kind of saved state.

#include <fmt/format.h>

#include "tests/support/game.hpp"

namespace lapsrl::testing::games {

inline constexpr const char* gaussian = "{type: gaussian_bandit, arms: 4}";
inline constexpr const char* bernoulli = "{type: bernoulli_bandit, arms: 4}";
inline constexpr const char* mixture =
    "{type: mixture_bandit, arms: 4, noise_std: 2, components: [{weight: 0.7, mean: 0, std: 0.2}, "
    "{weight: 0.3, mean: 2, std: 0.2}]}";
inline constexpr const char* heavy_tails =
    "{type: gaussian_bandit, arms: 4, noise: {type: student_t}, horizon: 3}";
inline constexpr const char* linear = "{type: linear_bandit, arms: 4, features: 2}";
inline constexpr const char* logistic =
    "{type: linear_bandit, arms: 4, features: 2, rewards: logistic}";
inline constexpr const char* tabular =
    "{type: tabular_mdp, states: 3, terminal_states: [2], horizon: 5}";
inline constexpr const char* lqr = "{type: lqr, states: 2, inputs: 1, horizon: 5}";
inline constexpr const char* pendulum = "{type: pendulum, horizon: 4}";
inline constexpr const char* sea = "{type: pixel_deep_sea, size: 6, stochastic: true}";
inline constexpr const char* two_modes =
    "model: {noise_std: 1, prior: {type: mixture, components: [{weight: 0.5, mean: 0, std: 0.1}, "
    "{weight: 0.5, mean: 0.8, std: 0.1}]}}";
inline constexpr const char* small_icem =
    "planner: {type: icem, population: 8, elites: 3, iterations: 2}";

inline std::string on_network(std::string_view type, std::string_view model) {
  return fmt::format("{{type: {}, model: {{type: {}, hidden: [3]}}, {}}}", type, model, small_icem);
}

/// One of each kind of state, with the file in tests/data/agents_v1 that was saved from it.
struct Sample {
  const char* name;
  Rules rules;
  /// What is made again from the transitions, as the model now has other parameters.
  const char* remade = nullptr;
};

inline std::vector<Sample> samples() {
  return {{"psrl", {bernoulli, "psrl"}},
          {"window", {gaussian, "lapsrl", 9, 2}},
          {"modes", {mixture, "lapsrl"}},
          {"batches", {heavy_tails, "{type: lapsrl, sampler: {type: sarah_ld, batch_size: 2}}"}},
          {"lqr", {lqr, fmt::format("{{type: lapsrl, warmup_episodes: 1, {}}}", two_modes)}},
          {"network", {pendulum, on_network("lapsrl, sampler: {max_steps: 20}", "mlp_dynamics")}},
          {"linear_arms", {linear, "psrl", 9, 1}},
          {"logistic_arms", {logistic, "{type: epsilon_greedy, model: logistic_arms}", 9}},
          {"neural_arms",
           {linear,
            "{type: lapsrl, model: {type: neural_arms, hidden: [2]}, sampler: {max_steps: 30}}"},
           "agent.sampler."},
          {"values", {sea, "{type: lapsrl, model: {hidden: [2]}}"}},
          {"ucb", {linear, "ucb", 9, 1}},
          {"epsilon_greedy", {tabular, "epsilon_greedy"}},
          {"table", {tabular, "lapsrl"}, "agent.sampler."},
          {"ends",
           {"{type: cartpole, discrete: true, publish_reward: false}",
            "{type: lapsrl, model: {hidden: [3]}, sampler: {max_steps: 20}, warmup_episodes: 3}"},
           "agent.model.state.network."},
          {"ucrl2", {tabular, "ucrl2"}},
          {"ucbvi", {tabular, "ucbvi"}},
          {"rlsvi", {tabular, "rlsvi"}},
          {"kl_ucb", {bernoulli, "kl_ucb", 9, 1}},
          {"ids", {bernoulli, "ids"}},
          {"bayes_moss", {logistic, "bayes_moss", 9, 1}},
          {"oracle", {pendulum, fmt::format("{{type: oracle, {}}}", small_icem)}},
          {"random", {gaussian, "random", 0, 1}}};
}
inline constexpr Index sample_calls = 58;

}  // namespace lapsrl::testing::games
