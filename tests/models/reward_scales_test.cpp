#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/run/load.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// In units of the noise, on five arms whose means are half of it apart.
Average unit_regret(double unit, double offset, bool is_told) {
  Average regrets;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    EnvSpec spec{.action_space = Space::discrete(5)};
    if (is_told) spec.noise = Gaussian({.std = unit});
    Psrl agent(GaussianArms(spec), Greedy(), {.seed = seed});
    Rng rng(seed);
    double regret = 0;
    for (int k = 0; k < 1000; ++k) {
      agent.begin_episode();
      const Action arm = agent.act({});
      agent.observe({}, arm, {.reward = offset + unit * (rng.normal() - arm[0] / 2)});
      regret += arm[0] / 2;
    }
    regrets.add(regret);
  }
  return regrets;
}

}  // namespace

TEST_CASE("learning the noise and the scale costs little, in any units") {
  const double told = unit_regret(1, 0, true).mean();
  for (const auto& [unit, offset] : {std::pair(1.0, 0.0), {1e-9, 0.0}, {1e12, 0.0}, {1.0, -1e7}}) {
    CAPTURE(unit);
    CHECK(unit_regret(unit, offset, false).mean() < 1.6 * told);
  }
}

TEST_CASE("each arm's noise is that about its regression, and a rare reward widens the scale") {
  LinearArms model({.observation_space = Space::unbounded(1),
                    .action_space = Space::discrete(2),
                    .contextual = true});
  Rng rng(1);
  for (int k = 0; k < 20'000; ++k) {
    const Observation x{rng.normal()};
    model.observe(
        x, k % 2,
        {.observation = x, .reward = 500 + 10 * x[0] + (k % 2 == 0 ? 1 : 5) * rng.normal()});
  }
  // They are renewed only when a fifth off.
  const double imagined = model.learned_scales()->width() / 100;  // As the other arm is noisier.
  CHECK_NEAR(model.learned_scales()->noise(0) / std::hypot(1, imagined), 1, 0.25);
  CHECK_NEAR(model.learned_scales()->noise(1), 5, 1.25);
  CHECK(model.generation() < 40);
  model.observe({0.0}, 0, {.observation = {0.0}, .reward = 1e6});
  CHECK_NEAR(model.learned_scales()->width(), 1e6, 1e3);
  CHECK(model.block(0).size() == 10'001);
}

TEST_CASE(
    "an arm that has not yet paid a rare reward is tried again, and an outlier is forgotten") {
  int lost = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Psrl agent(GaussianArms({.action_space = Space::discrete(4)}), Greedy(), {.seed = seed});
    Rng rng(seed);
    int late_pulls = 0;
    for (int k = 0; k < 30'000; ++k) {
      agent.begin_episode();
      const Action arm = agent.act({});
      agent.observe({}, arm, {.reward = rng.uniform() < (arm[0] == 3 ? 0.02 : 0.01) ? 50.0 : 0.0});
      late_pulls += k >= 25'000 && arm[0] == 3 ? 1 : 0;
    }
    lost += late_pulls < 250 ? 1 : 0;
  }
  CHECK(lost <= 1);

  LiveAgent windowed({.arms = {"a", "b"}}, {.window = 500});
  Rng rng(1);
  Average best;
  for (int k = 0; k < 6000; ++k) {
    const Decision decision = windowed.decide();
    windowed.learn(decision.id, k == 100 ? 1e6 : 2.0 * decision.action + rng.normal());
    if (k > 4000) best.add(decision.action);
  }
  CHECK(best.mean() > 0.9);
}

TEST_CASE("a network with its defaults learns the wheel") {
  const Experiment experiment =
      load_experiment(
          parse_yaml("{env: wheel_bandit, agents: [{type: lapsrl, model: neural_arms}]}"))
          .experiment;
  Owned<Environment> env = experiment.make_environment();
  Owned<Agent> agent = experiment.agents[0].make(env->spec(), 1);
  Average regret;
  for (int k = 0; k < 800; ++k) {
    const double gap = play(*env, *agent).regret;
    if (k >= 400) regret.add(gap);
  }
  // Random play misses 49 in four of five of the three quarters that lie outside.
  CHECK(regret.mean() < 0.2 * 29.4);
}
