#include <cmath>

#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/agents/ucb.hpp>
#include <lapsrl/envs/bernoulli_bandit.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/envs/mixture_bandit.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

double regret(Environment& env, Agent&& agent, Index episodes, std::uint64_t seed = 1) {
  env.reset(seed);
  double total = 0;
  for (Index episode = 0; episode < episodes; ++episode) {
    const Observation observation = env.reset();
    agent.begin_episode();
    const Action action = agent.act(observation);
    total += env.ground_truth()->gap(observation, action, 0);
    agent.observe(observation, action, env.step(action));
  }
  return total;
}

/// Checks that the mean of the paired differences of regret is 0, within four standard errors.
template <class Arms>
void check_matches_psrl(Environment& env, const std::string& sampler, Init init) {
  INFO(sampler, std::string(init == Init::cold ? ", cold" : ", chained"));
  constexpr Index runs = 160;
  constexpr Index episodes = 200;
  const Arms model(env.spec());
  Vector exact(runs);
  Vector excess(runs);
  for (std::uint64_t run = 0; run < runs; ++run) {
    const auto i = static_cast<Index>(run);
    exact[i] = regret(env, Psrl(model, Greedy(), {.seed = run}), episodes, run);
    excess[i] =
        regret(env, LaPsrl(model, Greedy(), make_sampler(sampler), {.init = init, .seed = run}),
               episodes, run) -
        exact[i];
  }
  const double error = 4 * std::sqrt(variance(excess) / runs);
  CHECK_NEAR(excess.mean(), 0, error);
  CHECK(error < 0.4 * exact.mean());  // Or the comparison would say little.
}

}  // namespace

TEST_CASE("LaPSRL has PSRL's regret") {
  GaussianBandit gaussian;
  BernoulliBandit bernoulli;
  MixtureBandit separated({.components = {{0.8, 0, 0.1}, {0.2, 2, 0.1}}, .noise_std = 2});
  for (const Init init : {Init::cold, Init::chained}) {
    check_matches_psrl<GaussianArms>(gaussian, "auto", init);
    check_matches_psrl<GaussianArms>(gaussian, "sarah_ld", init);
    check_matches_psrl<BernoulliArms>(bernoulli, "auto", init);
    check_matches_psrl<GaussianArms>(separated, "auto", init);
  }
}

TEST_CASE("rewards and priors in other units scale the regret of every agent") {
  const auto regrets = [](double unit) {
    GaussianBandit env({.arms = 4, .prior = Gaussian({unit, unit}), .noise_std = unit / 2});
    const GaussianArms model(env.spec());
    std::vector<double> found = {regret(env, Psrl(model, Greedy()), 100),
                                 regret(env, Ucb(env.spec()), 100),
                                 regret(env, EpsilonGreedy(model, Greedy()), 100)};
    for (const std::string& name : sampler_names) {
      found.push_back(regret(env, LaPsrl(model, Greedy(), make_sampler(name)), 100));
    }
    return found;
  };
  const std::vector<double> plain = regrets(1);
  for (const double unit : {1e3, 1e-3}) {
    const std::vector<double> scaled = regrets(unit);
    for (std::size_t i = 0; i < plain.size(); ++i) CHECK_NEAR(scaled[i] / unit, plain[i], 1e-6);
  }
}

TEST_CASE("the observer sees each draw, with the tolerance of its episode") {
  GaussianBandit env({.means = {{0.0, 1.0}}});
  std::vector<double> tolerances;
  std::vector<Vector> draws;
  SamplerReport total;
  LaPsrl agent(GaussianArms(env.spec()), Greedy(), AutoSampler(),
               {.tolerance = {.scale = 2, .power = 2, .floor = 0.1},
                .warmup_episodes = 1,
                .observer = [&](const DrawEvent& event) {
                  tolerances.push_back(event.tolerance);
                  draws.push_back(event.parameters);
                  total += event.report;
                }});
  env.reset();
  for (int episode = 0; episode < 5; ++episode) {
    agent.begin_episode();
    agent.observe({}, episode % 2, {.reward = 1});
  }
  CHECK(tolerances == std::vector{0.5, 2.0 / 9, 0.125, 0.1});
  CHECK(total == agent.sampler_report());
  CHECK(total.draws == 7);
  // Arm 0 was not pulled in between, and is drawn again all the same.
  CHECK(draws[2][0] != draws[3][0]);
}

TEST_CASE("the baselines play as their names say") {
  BernoulliBandit env({.means = {{0.9, 0.1}}});
  const BernoulliArms model(env.spec());
  constexpr Index pulls = 10'000;
  CHECK_NEAR(regret(env, RandomAgent(env.spec()), pulls), 0.4 * pulls, 4 * 0.4 * 100);
  CHECK_NEAR(regret(env, EpsilonGreedy(model, Greedy(), {.epsilon = 0.2}), pulls), 0.08 * pulls,
             4 * 0.24 * 100);
  // The worse arm is pulled until its bound falls to the better one's: about c s^2 log(t) / gap^2.
  const double pulls_of_worse = 8 * 0.25 * std::log(pulls) / 0.64;
  CHECK_NEAR(regret(env, Ucb(env.spec(), {.exploration = 8}), pulls) / 0.8, pulls_of_worse,
             0.5 * pulls_of_worse);
}

TEST_CASE("the random agent repeats under one seed") {
  GaussianBandit env;
  const auto under = [&](std::uint64_t seed) {
    return regret(env, RandomAgent(env.spec(), {seed}), 100);
  };
  const double first = under(5);
  CHECK(under(5) == first);
  CHECK(under(6) != first);
}

TEST_CASE("greedy breaks ties at random") {
  Rng rng(1);
  Vector hits = Vector::Zero(4);
  for (int i = 0; i < 3000; ++i) ++hits[random_argmax(Vector{{0, 2, 2, 2}}, rng)];
  CHECK(hits[0] == 0);
  for (const double count : hits.tail(3)) CHECK_NEAR(count, 1000, 4 * std::sqrt(3000 * 2.0 / 9));
}

TEST_CASE("misuse is an error that names the cause") {
  const GaussianBandit env;
  CHECK_FAILS(Psrl(GaussianArms(env.spec(), {.prior = StudentT()}), Greedy()), "Use lapsrl");
  Psrl agent(GaussianArms(env.spec()), Greedy{});
  CHECK_FAILS(agent.act({}), "call begin_episode()");
  CHECK_FAILS(agent.observe({}, 5, {}), "from 0 to 4");
  CHECK_FAILS(agent.observe({}, 0, {.reward = std::nan("")}), "the reward is NaN");
  CHECK(agent.model().block(0).size() == 0);
  CHECK_FAILS(Ucb({.observation_space = Space::unbounded(2), .action_space = Space::discrete(2)}),
              "ucb needs a bandit");
}
