// Tasks that are never reset.

#include <fmt/format.h>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/envs/lqr.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/episode.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/runner.hpp>
#include <lapsrl/models/tabular.hpp>
#include <lapsrl/planners/value_iteration.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

Results continuing_results(std::string_view env, std::string_view agents, Index runs,
                           Index episodes) {
  const std::string config =
      fmt::format("{{runs: {}, episodes: {}, env: {{continuing: true, {}}}, agents: {}}}", runs,
                  episodes, env, agents);
  return run_experiment(load_experiment(parse_yaml(config)).experiment);
}

}  // namespace

TEST_CASE("a continuing task goes on where it is, until it is seeded or runs away") {
  Lqr env({.A = Matrix{{3}}, .horizon = 2, .state_limit = 100, .continuing = true});
  const Observation first = env.reset(1);
  env.step({0.0});
  const Step last = env.step({0.0});
  REQUIRE(last.truncated);
  CHECK(env.reset() == last.observation);
  REQUIRE(env.step({1e3}).diverged);
  CHECK(std::abs(env.reset()[0]) < 10);
  CHECK(env.reset(1) == first);
}

TEST_CASE("the best gain is that of the closed forms") {
  // Swimming right, the chain is in the states in the ratios 1 : 12 : 84 : 588 : 4116 : 3601.5.
  RiverSwim river({.horizon = 1, .continuing = true});
  const Observation bank = river.reset(1);
  CHECK_NEAR(river.ground_truth()->optimal_value(bank), 3601.5 / 8402.5, 1e-7);

  // Along a long river, the far end keeps 3/7 of the time, and it still pays to swim there.
  RiverSwim nile({.states = 200, .horizon = 1, .continuing = true});
  nile.reset(1);
  CHECK_NEAR(nile.ground_truth()->optimal_value(bank), 3.0 / 7, 1e-6);
  CHECK(nile.ground_truth()->gap(bank, RiverSwim::right, 0) == 0);

  // A cycle of two states pays 3 and 1 in turn. Waiting in the first pays 1.5, and so costs 0.5.
  TabularMdp cycle({.transitions = {Matrix{{0, 1}, {1, 0}}, Matrix{{1, 0}, {0, 1}}},
                    .rewards = Matrix{{3, 1.5}, {1, 0}},
                    .horizon = 1,
                    .continuing = true});
  cycle.reset(1);
  CHECK_NEAR(cycle.ground_truth()->optimal_value(0), 2, 1e-8);
  CHECK_NEAR(cycle.ground_truth()->gap(0, 1, 0), 0.5, 1e-8);

  // With A = B = Q = R = 1, P is the golden ratio, and so is the cost of a step.
  Lqr line({.A = Matrix{{1}}, .horizon = 10, .continuing = true});
  CHECK_NEAR(line.ground_truth()->optimal_value(line.reset(1)), -5 * (1 + std::sqrt(5)), 1e-9);
}

TEST_CASE("regret is the best gain less the rewards, and the oracle has none") {
  const Results results = continuing_results("type: river_swim", "[oracle, random]", 4, 500);
  CHECK(results.agents[0].score->mean.value == 0);
  // A step's gap has a deviation of about 3, and the two sides differ by relative values of
  // under 10.
  CHECK_NEAR(results.agents[1].score->mean.value + results.agents[1].total_return_mean,
             10'000 * 3601.5 / 8402.5, 4 * 3 * 100 / 2.0);
  CHECK(continuing_results("type: lqr", "[oracle]", 2, 10).agents[0].score->mean.value == 0);
}

TEST_CASE("a continuing task that has no one best gain is refused") {
  CHECK_FAILS(TabularMdp({.terminal_states = {4}, .continuing = true}), "cannot terminate");
  TabularMdp trap({.transitions = {Matrix{{1, 0}, {0, 1}}, Matrix{{0, 1}, {0, 1}}},
                   .rewards = Matrix{{1, 0}, {0, 0}},
                   .continuing = true});
  CHECK_FAILS(trap.reset(1), "the same best average reward from every state");
  CHECK_FAILS(Lqr({.A = Matrix{{2}}, .B = Matrix{{0}}, .continuing = true}), "no gain suits");
  CHECK_FAILS(RiverSwim({.states = 1001, .continuing = true}), "limit is 1000");
}

TEST_CASE("the k-th draw lasts k steps, however the steps are cut into episodes") {
  const auto earnings = [](Index horizon) {
    RiverSwim env({.horizon = horizon, .continuing = true});
    Index draws = 0;
    LaPsrl agent(Tabular(env.spec()), ValueIteration(),
                 {.observer = [&](const DrawEvent&) { ++draws; }});
    double total = 0;
    for (Index steps = 0; steps < 210; steps += horizon)
      total += play_episode(env, agent).total_reward;
    CHECK(draws == 20);  // 1 + ... + 20 = 210.
    return total;
  };
  CHECK_NEAR(earnings(210), earnings(7), 1e-9);
}

TEST_CASE("agents learn a continuing task within one episode") {
  // Random play loses nearly all of the 2,143 that 5,000 steps can earn.
  for (const AgentResults& agent :
       continuing_results("type: river_swim, horizon: 5000", "[psrl, lapsrl]", 6, 1).agents) {
    CHECK(agent.score->mean.interval->high < 500);
  }
  const auto last_quarter = [](const AgentResults& agent) {
    return agent.score_curve.back().value -
           agent.score_curve[agent.score_curve.size() * 3 / 4 - 1].value;
  };
  const Results optimism =
      continuing_results("type: river_swim, states: 3, horizon: 2000", "[ucrl2, random]", 3, 40);
  CHECK(last_quarter(optimism.agents[0]) < 0.1 * last_quarter(optimism.agents[1]));
  const Results control = continuing_results("type: lqr", "[lapsrl]", 3, 100);
  CHECK(last_quarter(control.agents[0]) < 0.02 * 500 * 4.9);  // The best cost of a step is 4.9.
}
