// Tables and linear systems in any units.

#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/agents/ucrl2.hpp>
#include <lapsrl/envs/deep_sea.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/models/linear_dynamics.hpp>
#include <lapsrl/models/tabular.hpp>
#include <lapsrl/planners/value_iteration.hpp>

#include "tests/support/average.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// The mean return in the last quarter of the episodes. The agent is given `shown(reward, step)`.
double late_return(Environment& env, Agent& agent, int episodes, Rng& rng, auto shown) {
  env.reset(rng());
  Average late;
  int steps = 0;
  for (int episode = 0; episode < episodes; ++episode) {
    Step step{.observation = env.reset()};
    agent.begin_episode();
    double total = 0;
    while (!step.terminated && !step.truncated) {
      const Observation state = step.observation;
      const Action action = agent.act(state);
      step = env.step(action);
      total += step.reward;
      step.reward = shown(step.reward, steps++);
      agent.observe(state, action, step);
    }
    if (4 * episode >= 3 * episodes) late.add(total);
  }
  return late.mean();
}

/// As Gymnasium gives it, which does not say that a task never ends.
EnvSpec may_end(EnvSpec spec) {
  spec.may_terminate = true;
  return spec;
}

}  // namespace

TEST_CASE("a table finds RiverSwim's prize in any units") {
  for_each_seed(4, [](Rng& rng) {
    for (const auto& units : {std::pair(1.0, 0.0), {0.01, 0.0}, {1e4, 0.0}, {1, 100}, {1, -100}}) {
      INFO("times ", units.first, " plus ", units.second);
      RiverSwim env;
      Psrl agent(Tabular(may_end(env.spec())), ValueIteration(), {.seed = rng()});
      const auto shown = [&](double reward, int) { return units.first * reward + units.second; };
      // The best is 3.4, with a standard error of 0.27. Staying on the left earns 0.1.
      CHECK(late_return(env, agent, 400, rng, shown) > 2.3);
    }
  });
}

TEST_CASE("a table crosses the deep sea, whose costs are a thousandth of its prize") {
  for_each_seed(3, [](Rng& rng) {
    for (const auto& units : {std::pair(1e-4, 0.0), {1e4, 0.0}, {1, 10}, {1, -100}}) {
      INFO("times ", units.first, " plus ", units.second);
      DeepSea env({.size = 10});
      Psrl agent(Tabular(env.spec()), ValueIteration(), {.seed = rng()});
      CHECK(late_return(env, agent, 1000, rng, [&](double reward, int) {
              return units.first * reward + units.second;
            }) > 0.8);
    }
  });
}

TEST_CASE("a table recovers from a wild reward") {
  for_each_seed(3, [](Rng& rng) {
    for (const double wild : {-9999.0, 1e6}) {
      RiverSwim env;
      Psrl agent(Tabular(env.spec()), ValueIteration(), {.seed = rng()});
      const auto shown = [&](double reward, int step) { return step == 1001 ? wild : reward; };
      CHECK(late_return(env, agent, 600, rng, shown) > 2.3);
    }
  });
}

TEST_CASE("ucrl2 learns as much in any units") {
  for_each_seed(1, [](Rng& rng) {
    for (const auto& units : {std::pair(0.01, 0.0), {1e4, 0.0}, {1, 100}}) {
      RiverSwim env;
      Ucrl2 agent(env.spec(), {.width_scale = 0.1, .seed = rng()});
      const auto shown = [&](double reward, int) { return units.first * reward + units.second; };
      CHECK(late_return(env, agent, 800, rng, shown) > 2.3);
    }
  });
}

TEST_CASE("a table takes its rewards and ends from a reward function, and learns other ends") {
  EnvSpec spec{
      .observation_space = Space::discrete(3), .action_space = Space::discrete(2), .horizon = 5};
  spec.reward_function = [](Transitions& batch) {
    batch.rewards =
        100 * batch.states.col(0) + 10 * batch.actions.col(0) + batch.next_states.col(0);
    batch.terminated = batch.next_states.col(0).array() == 2;
  };
  Tabular model(spec, {.concentration = 1e-6});
  model.observe(0, 1, {.observation = 1, .reward = 11});
  model.observe(0, 1, {.observation = 2, .reward = 12, .terminated = true});
  model.observe(1, 0, {.observation = 0, .reward = 100, .terminated = true});
  Vector estimate(model.dimension());
  model.point_estimate(estimate);
  FiniteMdp mdp = model.world(estimate).dense();
  CHECK_NEAR(mdp.reward(0, 1), 11.5, 1e-3);
  CHECK_NEAR(mdp.transition(0, 1, 3), 0.5, 1e-5);
  CHECK_NEAR(mdp.reward(1, 0), 100, 1e-3);
  CHECK_NEAR(mdp.transition(1, 0, 3), 1, 1e-5);
  // Never tried: each of three next states, or an end like the one that was seen.
  CHECK_NEAR(mdp.reward(2, 1), (210 + 211 + 212 + 100) / 4.0, 1e-9);

  spec.reward_function = [](Transitions& batch) { batch.rewards.setConstant(std::nan("")); };
  CHECK_FAILS(Tabular{spec}, "the reward function gives NaN");
}

TEST_CASE("a linear system is learned as well in any units of its states and inputs") {
  const Matrix a{{0.9, 0.2}, {-0.1, 0.8}};
  const Vector b{{0.0, 0.5}};
  for_each_seed(4, [&](Rng& rng) {
    const Vector units =
        (Vector::NullaryExpr(3, [&] { return rng.uniform(-12, 12); }).array()).exp();
    const auto given = [&](const Vector& x) { return Observation(x.cwiseProduct(units.head(2))); };
    LinearDynamics model({.observation_space = Space::unbounded(2),
                          .action_space = Space::unbounded(1),
                          .cost = QuadraticCost{Matrix::Identity(2, 2), Matrix::Identity(1, 1)}});
    Vector x{{1.0, -1.0}};
    for (int step = 0; step < 100; ++step) {
      const double u = rng.normal();
      const Vector next = a.lazyProduct(x) + u * b;
      model.observe(given(x), {units[2] * u}, {.observation = given(next)});
      x = next;
    }
    Vector parameters(model.dimension());
    model.draw_exact(rng, parameters);
    const LinearSystem& system = model.world(parameters);
    // The assumed noise of 3% leaves deviations of about 0.005.
    CHECK_NEAR(system.A(0, 1) * units[1] / units[0], 0.2, 0.03);
    CHECK_NEAR(system.B(1, 0) * units[2] / units[1], 0.5, 0.03);
  });
}
