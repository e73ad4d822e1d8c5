// Tasks whose reward a random or a short-sighted agent never finds.

#include <algorithm>
#include <numbers>

#include <fmt/format.h>

#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/runner.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/average.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;

namespace {

/// Against a reference that costs next to nothing.
Results explore(std::string_view env, Index runs, Index episodes, std::string_view agents,
                std::uint64_t seed = 0) {
  const std::string config = fmt::format(
      "{{seed: {}, runs: {}, episodes: {}, agents: {}, "
      "env: {{type: {}, reference_planner: {{type: value_search, states: 10}}}}}}",
      seed, runs, episodes, agents, env);
  return run_experiment(load_experiment(parse_yaml(config)).experiment);
}

double best_return(const AgentResults& agent, Index run) {
  return std::ranges::max(agent.run_returns.at(run));
}

}  // namespace

TEST_CASE("LaPSRL learns to drive up the mountain in three episodes") {
  // The goal pays 100, and nothing else pays.
  const Results results = explore("mountain_car, horizon: 200", 3, 4, "[lapsrl, random]");
  for (Index run = 0; run < 3; ++run) {
    CHECK(results.agents[0].run_returns.at(run).back() > 80);
    CHECK(results.agents[1].run_returns.at(run).back() < 0);
  }
}

TEST_CASE("LaPSRL pays for effort to find a goal that it is not told of") {
  // Nine runs in ten find it. At that rate, fewer than 7 of 12 do so once in 2,000 times.
  constexpr Index runs = 12;
  testing::for_each_seed(1, [](Rng& rng) {
    const Results results = explore("mountain_car, horizon: 200, publish_reward: false", runs, 8,
                                    "[lapsrl]", rng.index(1'000'000));
    Index found = 0;
    for (Index run = 0; run < runs; ++run)
      found += best_return(results.agents[0], run) > 80 ? 1 : 0;
    CHECK_GE(found, 7);
  });
}

TEST_CASE("an optimist plays the draw that promises most") {
  const GaussianBandit env({.arms = 1});
  Psrl agent(GaussianArms(env.spec()), Greedy(), {.best_of = 3});
  testing::Average played;
  for (int episode = 0; episode < 2000; ++episode) {
    agent.begin_episode();
    agent.act({});
    played.add(agent.parameters()[0]);
  }
  CHECK_MEAN(played, 1.5 / std::sqrt(std::numbers::pi));  // Of the largest of three normals.
}
