#include <fmt/format.h>

#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/models/neural_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"
#include "tests/support/forgery.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

constexpr double nan_value = std::numeric_limits<double>::quiet_NaN();

BanditProblem shop() {
  return {.arms = {"tea", "coffee"},
          .encoding = {{.name = "hour", .center = 12, .scale = 4},
                       {.name = "day", .categories = {"work", "rest"}}},
          .binary_rewards = true};
}

struct Visit {
  explicit Visit(Rng& rng) : hour(rng.uniform(6, 18)), rests(rng.uniform() < 0.3) {}
  Record record() const { return {{"hour", hour}, {"day", rests ? "rest" : "work"}}; }
  /// Coffee sells in the morning, and tea in the afternoon.
  double chance(const std::string& arm) const {
    return sigmoid((arm == "tea" ? 0.7 : -0.7) * (hour - 12));
  }
  double reward(const Decision& decision, Rng& rng) const {
    return rng.uniform() < chance(decision.arm) ? 1 : 0;
  }

  double hour;
  bool rests;
};

/// Decides for some visits, and learns each reward after the next decision. Returns the actions.
std::vector<Index> serve(LiveAgent& agent, int visits, Rng& rng, std::optional<Feedback>& late) {
  std::vector<Index> actions;
  for (int k = 0; k < visits; ++k) {
    const Visit visit(rng);
    const Decision decision = agent.decide(visit.record());
    if (late) agent.learn({*late});
    late = {decision.id, visit.reward(decision, rng)};
    actions.push_back(decision.action);
  }
  return actions;
}

int count_of(LiveAgent& agent, const std::string& arm, const Record& context) {
  int count = 0;
  for (int k = 0; k < 100; ++k) {
    const Decision decision = agent.decide(context);
    agent.discard(decision.id);
    count += decision.arm == arm ? 1 : 0;
  }
  return count;
}

std::string state_of(const LiveAgent& agent) {
  const ScratchFolder folder;
  agent.save(folder.path() / "agent");
  return read_bytes(folder.path() / "agent");
}

/// Its file with zeros for the ids, which no two agents share.
std::string state_but_ids(const LiveAgent& agent) {
  std::string bytes = state_of(agent);
  for (const SavedEntry& entry : entries_of(bytes)) {
    if (entry.name == "id" || entry.name == "next_id") detail::put_word(0, &bytes[entry.content]);
  }
  return resealed(bytes);
}

/// Arm "a" has paid `first` and arm "b" `second`, in turn, `times` each.
DecisionLog plain_log(const BanditProblem& problem, int times, double first, double second) {
  DecisionLog log{.problem = problem, .contexts = Matrix(2 * times, 0)};
  for (int k = 0; k < 2 * times; ++k) {
    log.actions.push_back(k % 2);
    log.rewards.push_back(k % 2 == 0 ? first : second);
  }
  return log;
}

const BanditProblem two_arms{.arms = {"a", "b"}, .noise_std = 1};

}  // namespace

TEST_CASE("a live agent learns from rewards that come late, in batches and in reverse") {
  LiveAgent agent(shop());
  Rng rng(1);
  for (int batch = 0; batch < 10; ++batch) {
    std::vector<Feedback> rewards;
    for (int k = 0; k < 30; ++k) {
      const Visit visit(rng);
      const Decision decision = agent.decide(visit.record());
      CHECK_FALSE(decision.propensity);
      rewards.insert(rewards.begin(), {decision.id, visit.reward(decision, rng)});
    }
    CHECK_EQ(agent.pending().size(), 30);
    agent.learn(rewards);
  }
  CHECK(agent.pending().empty());
  CHECK_EQ(agent.learned(), 300);
  CHECK_GE(count_of(agent, "coffee", {{"hour", 7}, {"day", "work"}}), 97);
  CHECK_GE(count_of(agent, "tea", {{"hour", 17}, {"day", "work"}}), 97);
}

TEST_CASE("a call that is refused changes nothing") {
  LiveAgent agent(shop());
  const Record context{{"hour", 9}, {"day", "work"}};
  for (int k = 0; k < 4; ++k) agent.decide(context);
  const std::vector<DecisionId> ids = agent.pending();
  const auto named = [&](int k, const char* rest) {
    return fmt::format("the id {} {}", ids[k], rest);
  };
  agent.learn(ids[0], 1);
  agent.discard(ids[1]);
  const std::string before = state_of(agent);

  CHECK_FAILS(agent.learn(0, 1), "the id 0 is not pending");
  CHECK_FAILS(agent.learn(ids[3] + 1, 1), "is unknown to this agent");
  CHECK_FAILS(agent.learn(ids[0], 1), named(0, "is not pending"));
  CHECK_FAILS(agent.discard(ids[1]), named(1, "is not pending"));
  CHECK_FAILS(agent.learn(ids[2], nan_value), "the reward of " + named(2, "is nan"));
  CHECK_FAILS(agent.learn(ids[2], 0.5), "must be 0 or 1");
  CHECK_FAILS((agent.learn({{ids[2], 1}, {ids[3], 0}, {ids[2], 1}})), named(2, "is repeated"));
  CHECK_FAILS((agent.learn({{ids[2], 1}, {9, 0}})), "the id 9 is not pending");
  CHECK_FAILS((agent.learn({{ids[2], 1}, {ids[3], nan_value}})), named(3, "is nan"));
  CHECK_FAILS((agent.decide({{"hour", 9}})), "day");
  CHECK_FAILS((agent.decide({{"hour", nan_value}, {"day", "work"}})), "hour");
  CHECK_FAILS((agent.decide({{"hour", 1e20}, {"day", "work"}})), "the feature 'hour'");
  CHECK_FAILS(agent.decide_encoded(Vector::Zero(2)), "has 2 features, but the problem has 3");
  CHECK_FAILS((agent.decide(context, {.propensity_draws = -1})), "propensity_draws");
  CHECK_FAILS(agent.add_arm("tea"), "'tea' is an active arm");
  CHECK_FAILS(agent.learn(plain_log(two_arms, 1, 0, 1)), "encoded otherwise");
  CHECK(state_of(agent) == before);

  LiveAgent plain(two_arms);
  CHECK_FAILS(plain.learn(plain.decide().id, infinity), "must be finite");
  CHECK_FAILS(plain.learn(plain_log({.arms = {"a", "c"}}, 1, 0, 1)), "the arm 'c'");
  CHECK_EQ(plain.learned(), 0);
  LiveAgent unscaled({.arms = {"a"}});
  unscaled.learn(unscaled.decide().id, 9e29);
  CHECK_FAILS(unscaled.learn(unscaled.decide().id, 2e30), "at most 1e+30");
}

TEST_CASE("a propensity is the chance of the action") {
  // Two rewards each, under an all but flat prior: the means differ by N(1, 1).
  const double better = 0.5 * std::erfc(-std::sqrt(0.5));
  const auto check = [](LiveAgent agent, double chance_of_b, double tolerance) {
    agent.learn(plain_log(two_arms, 2, 0, 1));
    int seen = 0;
    for (int k = 0; k < 200 && seen != 3; ++k) {
      const Decision decision = agent.decide({}, {.propensity = true, .propensity_draws = 4000});
      CHECK_NEAR(decision.propensity.value_or(-1),
                 decision.arm == "b" ? chance_of_b : 1 - chance_of_b, tolerance);
      seen |= 1 << decision.action;
    }
    CHECK_EQ(seen, 3);
  };
  const auto thompson = [](const EnvSpec& spec, std::uint64_t seed) {
    return LaPsrl(GaussianArms(spec), Greedy(), {.seed = seed});
  };
  check(LiveAgent(two_arms, thompson), better, 4.5 * std::sqrt(better * (1 - better) / 4000));
  const auto greedy = [](const EnvSpec& spec, std::uint64_t seed) {
    return EpsilonGreedy(GaussianArms(spec), Greedy(), {.epsilon = 0.3, .seed = seed});
  };
  check(LiveAgent(two_arms, greedy), 0.85, 1e-12);
}

TEST_CASE("an added arm is explored, and pending decisions outlive the change") {
  LiveAgent agent(two_arms);
  agent.learn(plain_log(two_arms, 50, 0, 1));
  const Decision early = agent.decide();
  CHECK_EQ(agent.add_arm("c"), 2);
  CHECK_EQ(agent.problem().arms.back(), "c");
  CHECK_EQ(count_of(agent, "c", {}), 100);  // Far less is known of it than of the others.
  agent.learn(early.id, 1);
  for (int k = 0; k < 50; ++k) {
    const Decision decision = agent.decide();
    agent.learn(decision.id, decision.arm == "c" ? 5 : 1);
  }
  CHECK_EQ(count_of(agent, "c", {}), 100);
}

TEST_CASE("rewards far from 0 do not tie the default agent to its first arm") {
  for (const FeatureEncoding& encoding : {FeatureEncoding(), FeatureEncoding{{.name = "x"}}}) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      LiveAgent agent({.arms = {"a", "b", "c"}, .encoding = encoding, .noise_std = 2},
                      {.seed = seed});
      Rng rng(seed);
      for (int k = 0; k < 100; ++k) {
        const Decision decision = agent.decide({{"x", rng.normal()}});
        agent.learn(decision.id,
                    1000 + 20 * static_cast<double>(decision.action) + 2 * rng.normal());
      }
      CHECK_GE(count_of(agent, "c", {{"x", 0}}), 90);
    }
  }
}

TEST_CASE("a window holds exactly the latest rewards") {
  const Model* model = nullptr;
  const auto watched = [&](const EnvSpec& spec, std::uint64_t /*seed*/) {
    auto agent = std::make_unique<Psrl>(GaussianArms(spec), Greedy());
    model = &agent->model();
    return agent;
  };
  LiveAgent windowed(two_arms, watched, {.window = 40});
  LiveAgent unlimited(two_arms);
  for (LiveAgent* agent : {&windowed, &unlimited}) {
    agent->learn(plain_log(two_arms, 500, 3, 0));
    agent->learn(plain_log(two_arms, 20, 0, 3));
  }
  CHECK_EQ(model->block(0).size() + model->block(1).size(), 40);
  CHECK_EQ(count_of(windowed, "b", {}), 100);
  CHECK_EQ(count_of(unlimited, "b", {}), 0);

  const auto stubborn = [](const EnvSpec&, std::uint64_t) { return always(0); };
  CHECK_FAILS((LiveAgent(two_arms, stubborn, {.window = 5})), "window: needs an agent");
}

TEST_CASE("a live agent starts from a CSV log, whose arms are matched by name") {
  const ScratchFolder folder;
  std::string text = "day,hour,action,reward\n";
  for (int k = 0; k < 60; ++k)
    text += "work,8,coffee,1\nwork,8,tea,0\nrest,16,tea,1\nrest,16,coffee,0\n";
  const auto path = folder.write("log.csv", text);
  const DecisionLog log = read_decision_log({.path = path});
  LiveAgent learned(log.problem);
  learned.learn(log);
  LiveAgent declared(shop());
  BanditProblem reversed = shop();
  std::ranges::reverse(reversed.arms);
  declared.learn(read_decision_log({.path = path}, reversed));
  for (LiveAgent* agent : {&learned, &declared}) {
    CHECK_EQ(count_of(*agent, "coffee", {{"hour", 8}, {"day", "work"}}), 100);
    CHECK_EQ(count_of(*agent, "tea", {{"hour", 16}, {"day", "rest"}}), 100);
  }
}

TEST_CASE("a live agent that is saved and loaded midway decides as one that never stopped") {
  LiveAgent::Factory make = LiveAgent::default_recipe().make;
  LiveAgentOptions options{.seed = 3};
  int visits = 60;
  SUBCASE("with enough data to be subsampled") { visits = 450; }
  SUBCASE("under a window") { options.window = 25; }
  SUBCASE("linear, under a window") {
    options.window = 25;
    make = [](const EnvSpec& spec, std::uint64_t seed) {
      return LaPsrl(LinearArms(spec), Greedy(), AutoSampler(), {.seed = seed});
    };
  }
  SUBCASE("neural") {
    visits = 120;
    make = [](const EnvSpec& spec, std::uint64_t seed) {
      return LaPsrl(NeuralArms(spec, {.hidden = {4}}), Greedy(), AutoSampler(), {.seed = seed});
    };
  }
  SUBCASE("a point estimate that lags") {
    visits = 200;
    make = [](const EnvSpec& spec, std::uint64_t seed) {
      return EpsilonGreedy(LogisticArms(spec), Greedy(), {.seed = seed});
    };
  }
  const ScratchFolder folder;
  LiveAgent steady(shop(), make, options);
  LiveAgent stopped(shop(), make, options);
  std::array<Rng, 2> rngs = {Rng(4), Rng(4)};
  std::array<std::optional<Feedback>, 2> late;
  for (int part = 0; part < 4; ++part) {
    if (part == 1) CHECK_EQ(steady.add_arm("juice"), stopped.add_arm("juice"));
    CHECK_EQ(serve(stopped, visits, rngs[0], late[0]), serve(steady, visits, rngs[1], late[1]));
    stopped.save(folder.path() / "shop");
    stopped = LiveAgent::load(folder.path() / "shop", make);
  }
  CHECK(state_but_ids(stopped) == state_but_ids(steady));
}

TEST_CASE("a live agent's file needs the factory that made it, unless there was none") {
  const ScratchFolder folder;
  const auto path = folder.path() / "agent";
  LiveAgent agent(shop());
  const DecisionId id = agent.decide({{"hour", 9}, {"day", "rest"}}).id;
  agent.save(path);
  LiveAgent loaded = LiveAgent::load(path);
  CHECK(loaded.problem().encoding == shop().encoding);
  CHECK_EQ(loaded.pending(), std::vector{id});
  constexpr DecisionId far = DecisionId{1} << 60;
  loaded.skip_ids_to(far);
  CHECK_EQ(loaded.decide({{"hour", 9}, {"day", "rest"}}).id, far);
  CHECK_FAILS(loaded.learn(500, 1), "not pending");

  const auto exact = [](const EnvSpec& spec, std::uint64_t) {
    return Psrl(LinearArms(spec), Greedy());
  };
  CHECK_FAILS(LiveAgent::load(path, exact), "psrl");
  LiveAgent(shop(), exact).save(path);
  CHECK_FAILS(LiveAgent::load(path), "give the same one to load()");
}
