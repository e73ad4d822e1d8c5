// Default priors in any units, and with wild values.

#include <fmt/format.h>

#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// x is given as `offset + unit * x`.
struct GivenUnits {
  double unit = 1;
  double offset = 0;

  static GivenUnits draw(Rng& rng) {
    const double unit = std::pow(10, rng.uniform(-6, 6));
    return {unit, unit * 1000 * rng.normal()};
  }
  double operator()(double x) const { return offset + unit * x; }
};

/// In units of the noise, on five arms whose means are half of it apart.
Average unit_regret(GivenUnits units, bool is_told) {
  Average regrets;
  for_each_seed(40, [&](Rng& rng) {
    EnvSpec spec{.action_space = Space::discrete(5)};
    if (is_told) spec.noise = Gaussian({.std = units.unit});
    Psrl agent(GaussianArms(spec), Greedy(), {.seed = rng()});
    double regret = 0;
    for (int k = 0; k < 1000; ++k) {
      agent.begin_episode();
      const Action arm = agent.act({});
      agent.observe({}, arm, {.reward = units(rng.normal() - arm[0] / 2)});
      regret += arm[0] / 2;
    }
    regrets.add(regret);
  });
  return regrets;
}

struct ScaledGame {
  std::string agent;
  bool has_context = true;
  bool is_binary = false;
  bool states_noise = false;
};

/// The choices after a start that is the same for all, as the first draws know of no units.
std::vector<Index> choices_in(const ScaledGame& game, GivenUnits reward, GivenUnits feature,
                              Rng rng) {
  BanditProblem problem{.arms = {"a", "b", "c"}, .binary_rewards = game.is_binary};
  if (game.has_context) problem.encoding = {{.name = "x"}, {.name = "y"}};
  if (game.states_noise) problem.noise_std = reward.unit;
  LiveAgent agent = make_live_agent(problem, game.agent, {.seed = rng()});
  std::vector<Index> chosen;
  for (int k = 0; k < 150; ++k) {
    const double x = rng.normal();
    const Record context{{"x", feature(x)}, {"y", rng.normal()}};
    const Decision decision =
        k < 3 ? agent.decide_among({problem.arms[k]}, context) : agent.decide(context);
    const double noisy = static_cast<double>(decision.action - 1) * (x + 0.3) + rng.normal();
    agent.learn(decision.id, game.is_binary ? noisy > 0 : reward(noisy));
    chosen.push_back(decision.action);
  }
  return chosen;
}

/// The share of the later half of `rounds` in which `play(k)` was right.
double later_share(int rounds, auto play) {
  Average right;
  for (int k = 0; k < rounds; ++k) {
    const bool is_right = play(k);
    if (2 * k >= rounds) right.add(is_right);
  }
  return right.mean();
}

}  // namespace

TEST_CASE("an extreme reward is an outlier until it recurs") {
  for_each_seed(5, [](Rng& rng) {
    const GivenUnits units = GivenUnits::draw(rng);
    Extremes seen;
    for (int k = 0; k < 500; ++k) seen.add(units(k % 100 == 3 ? -1e9 : rng.normal()));
    for (int k = 0; k < 2; ++k) seen.add(units(1e4));
    CHECK(seen.range(3).width() < 10 * units.unit);
    CHECK(seen.count_below(seen.range(3).low_fence) == 5);
    seen.add(units(1e4));
    CHECK(seen.range(3).high == units(1e4));
  });
}

TEST_CASE("a feature's centre and deviation leave out a frequent code for missing values") {
  for_each_seed(5, [](Rng& rng) {
    const GivenUnits units = GivenUnits::draw(rng);
    ValueSample seen;
    for (int k = 0; k < 20'000; ++k) seen.add(units(k % 32 == 0 ? 9999 : rng.normal()));
    const auto [range, center, deviation] = seen.summary();
    // Four standard errors of 128 values.
    CHECK_NEAR(center, units(0), 0.36 * units.unit);
    CHECK_NEAR(deviation, units.unit, 0.25 * units.unit);
    CHECK(range.is_outlier(units(9999)));
  });
}

TEST_CASE("where most values are one number, the few others are believed") {
  ValueSample feature;
  Extremes rewards;
  for (int k = 0; k < 100'000; ++k) {
    feature.add(7);
    rewards.add(7);
  }
  CHECK(feature.is_constant());
  for (const double rare : {7.5, 27.0, 37.0, 47.0}) {
    feature.add(rare);
    rewards.add(rare);
  }
  CHECK(feature.summary().center == 7);
  CHECK(feature.summary().range.high == 47);
  CHECK(rewards.range(3).high == 47);
}

TEST_CASE("no choice changes when rewards or a feature are shifted and scaled") {
  const std::vector<ScaledGame> games = {
      {"psrl", false},
      {"psrl", false, false, true},
      {"ucb", false},
      {"psrl"},
      {"psrl", true, false, true},
      {"psrl", true, true},
      {"ucb"},
      {"ucb", true, true},
      {"lapsrl", true, true},
      {"{type: lapsrl, sampler: normal_approximation}"},
      {"{type: lapsrl, model: shared_arms}"},
      {"{type: lapsrl, model: shared_arms}", true, true},
      {"epsilon_greedy"},
      {"{type: epsilon_greedy, model: hierarchical_arms}", false}};
  for_each_seed(3, [&](Rng& rng) {
    for (const ScaledGame& game : games) {
      INFO(game.agent, ", ", game.has_context, game.is_binary, game.states_noise);
      const GivenUnits reward = GivenUnits::draw(rng);
      const GivenUnits feature = GivenUnits::draw(rng);
      const Rng same(rng());
      CHECK(choices_in(game, reward, feature, same) == choices_in(game, {}, {}, same));
    }
  });
}

TEST_CASE("a network learns from a raw feature") {
  for_each_seed(1, [](Rng& rng) {
    LiveAgent agent = make_live_agent({.arms = {"a", "b"}, .encoding = {{.name = "income"}}},
                                      "{type: lapsrl, model: {type: neural_arms, hidden: [4]}}");
    CHECK(later_share(400, [&](int /*k*/) {
            const double x = rng.normal();
            const Decision decision = agent.decide({{"income", 50'000 + 15'000 * x}});
            agent.learn(decision.id, (decision.action == 1 ? x : -x) + 0.1 * rng.normal());
            return (decision.action == 1) == (x > 0);
          }) > 0.8);
  });
}

TEST_CASE("a centre, a scale or a prior that is stated is kept") {
  const auto seen_as = [](const FeatureEncoding& encoding, const LinearArmsOptions& options) {
    LinearArms model(BanditProblem{.arms = {"a"}, .encoding = encoding}.spec(), options);
    for (int k = 0; k < 100; ++k) {
      const Observation x = encoding.encode({{"x", k % 2 == 0 ? 90 : 110}});
      model.observe(x, 0, {.observation = x});
    }
    return model.scales().features().of(encoding.encode({{"x", 120}}))[0];
  };
  CHECK_NEAR(seen_as({{.name = "x"}}, {}), 2, 0.7);
  CHECK(seen_as({{.name = "x", .center = 20, .scale = 2}}, {}) == 50);
  CHECK_NEAR(seen_as({{.name = "x", .scale = 2}}, {}), 10, 0.5);
  CHECK_NEAR(seen_as({{.name = "x"}}, {.intercept = false}), 1.2, 0.2);
  CHECK(seen_as({{.name = "x"}}, {.prior = Gaussian()}) == 120);
}

TEST_CASE("learning the noise and the scale costs little, in any units") {
  const double told = unit_regret({}, true).mean();
  for (const GivenUnits units : {GivenUnits{}, {1e-9}, {1e12}, {1, -1e7}}) {
    CAPTURE(units.unit);
    CHECK(unit_regret(units, false).mean() < 1.6 * told);
    CHECK(unit_regret(units, true).mean() < 1.3 * told);
  }
}

TEST_CASE(
    "each arm's noise is that about its regression, and a prize that recurs widens the scale") {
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
  const RewardScales& scales = model.scales().rewards();
  const double imagined = scales.width() / 100;  // As the other arm is noisier.
  CHECK_NEAR(scales.noise(0) / std::hypot(1, imagined), 1, 0.25);
  CHECK_NEAR(scales.noise(1), 5, 1.25);
  CHECK(model.generation() < 40);
  for (int k = 0; k < 5; ++k) {
    CHECK(scales.width() < 200);
    model.observe({0.0}, 0, {.observation = {0.0}, .reward = 1e6});
  }
  CHECK_NEAR(scales.width(), 1e6, 1e3);
  CHECK(model.block(0).size() == 10'005);
}

TEST_CASE("an agent recovers from a wild reward, early or late, on any arm") {
  for_each_seed(2, [](Rng& rng) {
    for (const char* config : {"lapsrl", "ucb", "{type: lapsrl, model: shared_arms}",
                               "{type: psrl, model: {noise_std: 1}}"}) {
      for (const auto& [round, arm, wild] : {std::tuple(1000, "c", -1e4),
                                             {1000, "a", 1e6},
                                             {30, "c", -1e4},
                                             {2, "c", -1e4},
                                             {2, "a", 1e6}}) {
        INFO(std::string(config), ": ", wild, " in round ", round);
        LiveAgent agent = make_live_agent({.arms = {"a", "b", "c"}}, config, {.seed = rng()});
        CHECK(later_share(4000, [&, when = round, where = arm, what = wild](int k) {
                const Decision decision = k == when ? agent.decide_among({where}) : agent.decide();
                agent.learn(decision.id, k == when ? what : 10.0 + decision.action + rng.normal());
                return decision.arm == "c";
              }) > 0.9);
      }
    }
  });
}

TEST_CASE("a prize that recurs is believed, however small the noise beside it") {
  for (const char* config : {"lapsrl", "ucb", "{type: lapsrl, model: shared_arms}"}) {
    for (const int period : {20, 60}) {
      INFO(std::string(config), ", once in ", period);
      for_each_seed(2, [&](Rng& rng) {
        LiveAgent agent = make_live_agent({.arms = {"steady", "lottery"}}, config, {.seed = rng()});
        int tickets = 0;
        CHECK(later_share(4000, [&](int /*k*/) {
                const Decision decision = agent.decide();
                const bool plays = decision.arm == "lottery";
                const double mean = !plays ? 1 : tickets++ % period == 0 ? 10.0 * period : 0;
                agent.learn(decision.id, mean + 0.1 * rng.normal());
                return plays;
              }) > 0.8);
      });
    }
  }
}

TEST_CASE("an agent recovers from several wild rewards, also under a window") {
  for (const char* config : {"lapsrl", "ucb"}) {
    for (const LiveAgentOptions& options : {LiveAgentOptions{}, {.window = 1000}}) {
      INFO(std::string(config), ", with a window: ", options.window.has_value());
      LiveAgent agent = make_live_agent({.arms = {"a", "b", "c"}}, config, options);
      Rng rng(1);
      CHECK(later_share(5000, [&](int k) {
              const bool is_high = k < 2;
              const bool is_low = k % 500 == 100;
              const Decision decision =
                  is_high || is_low ? agent.decide_among({is_high ? "a" : "c"}) : agent.decide();
              agent.learn(decision.id, is_high  ? 1e6
                                       : is_low ? -9999
                                                : decision.action + rng.normal());
              return decision.arm == "c";
            }) > 0.9);
    }
  }
}

TEST_CASE("wild features leave no mark, whether or not their scale is stated") {
  for_each_seed(2, [](Rng& rng) {
    for (const char* config : {"lapsrl", "ucb", "{type: lapsrl, model: shared_arms}"}) {
      for (const double scale : {1.0, 2.0}) {
        INFO(std::string(config), " with the scale ", scale);
        LiveAgent agent = make_live_agent(
            {.arms = {"a", "b"}, .encoding = {{.name = "x", .scale = scale}}}, config);
        CHECK(later_share(5000, [&](int k) {
                const double x = rng.normal();
                const Decision decision = agent.decide({{"x", k % 100 == 50 ? 9999 : x}});
                agent.learn(decision.id, (decision.action == 1 ? x : -x) + rng.normal());
                return (decision.action == 1) == (x > 0);
              }) > 0.92);
      }
    }
  });
}

TEST_CASE("the noise of rare clicks follows their rate") {
  for (const auto& [config, has_context] :
       {std::pair("psrl", true), {"ucb", true}, {"ucb", false}}) {
    INFO(std::string(config), ", with a context: ", has_context);
    Average shares;
    for_each_seed(6, [&, agent_config = config, contextual = has_context](Rng& rng) {
      BanditProblem problem{.arms = {"a", "b"}, .binary_rewards = true};
      if (contextual) problem.encoding = {{.name = "x"}};
      LiveAgent agent = make_live_agent(problem, agent_config, {.seed = rng()});
      shares.add(later_share(30'000, [&](int /*k*/) {
        const Decision decision = agent.decide({{"x", rng.normal()}});
        agent.learn(decision.id, rng.uniform() < (decision.action == 1 ? 0.015 : 0.005));
        return decision.action == 1;
      }));
    });
    CHECK(shares.mean() > 0.88);  // Under a noise of 0.5 it is 0.7 to 0.85.
  }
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
