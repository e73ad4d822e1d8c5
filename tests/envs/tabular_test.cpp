#include <cmath>
#include <vector>

#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/envs/deep_sea.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>
#include <lapsrl/planners/value_iteration.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

const FiniteMdp& tables_of(const Environment& env) {
  return dynamic_cast<const FiniteMdp&>(env.ground_truth()->world());
}

}  // namespace

TEST_CASE("RiverSwim's optimal value is 3.397264, and always left earns 0.1") {
  RiverSwim env;
  auto agent = always(RiverSwim::left);
  const Played played = play(env, agent);
  CHECK_NEAR(played.optimal_value, 3.397264, 5e-7);
  CHECK_NEAR(played.total_reward, 0.1, 1e-12);
  CHECK_NEAR(played.regret, 3.297264, 5e-7);
}

TEST_CASE("the mean of RiverSwim's gaps is V* - V^pi, from the distribution of the state") {
  // Right with chance 0.8, else left.
  std::vector<double> chances = {1, 0, 0, 0, 0, 0};
  double value = 0;
  for (int time = 0; time < 20; ++time) {
    value += 0.2 * 0.005 * chances[0] + 0.8 * chances[5];
    std::vector<double> next(6);
    for (int state = 0; state < 6; ++state) {
      const double back = 0.2 + 0.8 * (state == 0 ? 0 : state == 5 ? 0.4 : 0.05);
      const double forth = 0.8 * (state == 0 ? 0.6 : state == 5 ? 0 : 0.35);
      next[std::max(state - 1, 0)] += back * chances[state];
      next[std::min(state + 1, 5)] += forth * chances[state];
      next[state] += (1 - back - forth) * chances[state];
    }
    chances = next;
  }
  RiverSwim env;
  Rng rng(1);
  ScriptedAgent agent([&](const Observation&) { return Action(rng.uniform() < 0.8 ? 1 : 0); });
  Average regret;
  for (int episode = 0; episode < 20'000; ++episode) regret.add(play(env, agent).regret);
  CHECK_MEAN(regret, 3.397264 - value);
}

TEST_CASE("deep sea's action map survives resets, and no constant action solves it") {
  for (const Index size : {2, 3, 12}) {
    DeepSea env({.size = size});
    Oracle oracle(env.spec(), *env.ground_truth(), ValueIteration());
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      env.reset(seed);
      const Matrix transitions = tables_of(env).transitions;
      for (const Index action : {0, 1}) {
        auto agent = always(action);
        CHECK(play(env, agent).total_reward <= 0);
      }
      const Played best = play(env, oracle);
      CHECK_NEAR(best.total_reward, 0.99, 1e-12);
      CHECK(best.steps == size);
      CHECK(best.last.terminated);
      CHECK(tables_of(env).transitions == transitions);
    }
  }
}

TEST_CASE("a given MDP follows its tables, its start and its terminal states") {
  // Action 0 stays. Action 1 pays more, but ends the episode with chance 1/2.
  TabularMdp env(
      {.transitions = {Matrix::Identity(3, 3), Matrix{{0.5, 0, 0.5}, {0, 0.5, 0.5}, {0, 0, 0}}},
       .rewards = Matrix{{1, 1.2}, {0, 2}, {9, 9}},
       .noise_std = 0.5,
       .start = {0.25, 0.75, 0},
       .terminal_states = {2},
       .horizon = 2});
  env.reset();
  CHECK_NEAR(env.ground_truth()->optimal_value(0), 1 + 1.2, 1e-12);
  CHECK_NEAR(env.ground_truth()->optimal_value(1), 2 + 0.5 * 2, 1e-12);
  CHECK_FALSE(env.ground_truth()->drawn_from_prior());
  Average starts;
  Average ends;
  Average noise;
  for (int episode = 0; episode < 10'000; ++episode) {
    const double state = env.reset()[0];
    const Step step = env.step(1);
    starts.add(state);
    ends.add(step.terminated ? 1 : 0);
    noise.add(std::pow(step.reward - (state == 0 ? 1.2 : 2), 2));
  }
  CHECK_MEAN(starts, 0.75);
  CHECK_MEAN(ends, 0.5);
  CHECK_MEAN(noise, 0.25);
}

TEST_CASE("a drawn MDP follows its priors, also at concentration 0.001") {
  for (const double concentration : {0.001, 2.0}) {
    TabularMdp env({.states = 4,
                    .concentration = concentration,
                    .reward_prior = NormalGamma{.mean = 3, .count = 2, .shape = 5, .rate = 8}});
    Average collisions;
    Average spread;
    for (std::uint64_t seed = 0; seed < 4000; ++seed) {
      env.reset(seed);
      collisions.add(tables_of(env).transitions.col(5).squaredNorm());
      spread.add(std::pow(tables_of(env).rewards[5] - 3, 2));
    }
    CHECK_MEAN(collisions, (concentration + 1) / (4 * concentration + 1));
    CHECK_MEAN(spread, 8.0 / (2 * (5 - 1)));
  }
}

TEST_CASE("a tabular MDP names the option that is wrong") {
  const Matrix stay = Matrix::Identity(2, 2);
  CHECK_FAILS(TabularMdp({.transitions = {stay, Matrix{{1, 0}, {0.5, 0.4}}}}),
              "transitions.1.1: the chances must sum to 1, but sum to 0.9");
  CHECK_FAILS(TabularMdp({.transitions = {stay, Matrix::Identity(3, 3)}}), "must be 2 by 2");
  CHECK_FAILS(TabularMdp({.transitions = {stay, -stay}}),
              "transitions.1.0: a chance must be from 0 to 1");
  CHECK_FAILS(TabularMdp({.transitions = std::vector<Matrix>()}), "has no matrix");
  CHECK_FAILS(TabularMdp({.transitions = {stay, stay}, .actions = 3}), "each of 3 actions");
  CHECK_FAILS(TabularMdp({.transitions = {stay, stay}, .concentration = 1}), "is not used");
  CHECK_FAILS(TabularMdp({.rewards = stay, .states = 3}), "rewards: must be 3 states by 2");
  CHECK_FAILS(TabularMdp({.noise_std = 1}), "noise_std: needs `rewards`");
  CHECK_FAILS(TabularMdp({.start = {0.5, 0.6}}), "start: the chances must sum to 1");
  CHECK_FAILS(TabularMdp({.terminal_states = {5}}), "the states are 0 to 4");
  CHECK_FAILS(TabularMdp({.terminal_states = {0}}), "where an episode may start");
  CHECK_FAILS(TabularMdp({.states = 4000, .actions = 1000}), "must be at most");
  CHECK_FAILS(RiverSwim({.states = 1}), "states");
}
