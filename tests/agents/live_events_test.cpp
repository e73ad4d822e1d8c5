#include <limits>
#include <map>
#include <set>

#include <lapsrl/agents/offline.hpp>
#include <lapsrl/experiment/live.hpp>

#include "tests/support/live.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Arm k % 3 is the only one on offer in round k, so agents get the same data whatever they
/// believe.
Decision forced_decision(LiveAgent& agent, int k) {
  return agent.decide_among({std::string(1, static_cast<char>('a' + k % 3))}, mixed_context(k));
}

double forced_reward(int k) { return k * 7 % 11 < 3 + 2 * (k % 3) ? 1 : 0; }

/// An agent whose rewards of 1 come in time, and one to which every other comes after the default.
std::pair<LiveAgent, LiveAgent> timely_and_late(const BanditProblem& problem, const char* config,
                                                LiveAgentOptions options, int rounds) {
  LiveAgent timely =
      make_live_agent(problem, config, {.window = options.window, .discount = options.discount});
  auto now = std::make_shared<double>(0);
  options.wait = 0.5;
  options.clock = [now] { return *now; };
  LiveAgent late = make_live_agent(problem, config, options);
  std::vector<DecisionId> delayed;
  for (int k = 0; k < rounds; ++k, ++*now) {
    timely.learn(forced_decision(timely, k).id, forced_reward(k));
    const DecisionId id = forced_decision(late, k).id;
    if (forced_reward(k) == 1) k % 2 == 0 ? delayed.push_back(id) : late.learn(id, 1);
  }
  for (const DecisionId id : delayed) late.learn(id, 1);
  return {std::move(timely), std::move(late)};
}

}  // namespace

TEST_CASE("a repeated event gets the same answer, and its reward counts once") {
  with_each_ledger([](const LiveAgentOptions& options) {
    LiveAgent agent(three_coins(), options);
    const Decision first = agent.decide({}, {.propensity = true, .event = "order-17"});
    for (int k = 0; k < 3; ++k) {
      const Decision again = agent.decide_among({"c"}, {}, {.event = "order-17"});
      CHECK_EQ(std::tie(again.id, again.arm, again.propensity),
               std::tie(first.id, first.arm, first.propensity));
      agent.learn("order-17", 1);
    }
    CHECK_EQ(agent.learned(), 1);
    CHECK_FAILS(agent.learn("order-17", 0),
                "the event 'order-17' is not pending: it has the reward 1 already");
    CHECK_FAILS(agent.learn(first.id, 1), "is not pending");
    CHECK_FAILS(agent.learn("order-18", 1), "the event 'order-18' is not pending");
    CHECK_FAILS(agent.decide({}, {.event = ""}), "empty");

    for (const char* event : {"x", "y"}) agent.decide({}, {.event = event});
    CHECK_FAILS(agent.learn_events(std::vector<EventFeedback>{{"y", 1}, {"x", 1}, {"x", 0}}),
                "repeated");
    CHECK_EQ(agent.pending().size(), 2);
    agent.learn_events(std::vector<EventFeedback>{{"x", 1}, {"order-17", 1}, {"x", 1}});
    for (int k = 0; k < 2; ++k) agent.discard("y");
    CHECK_FAILS(agent.learn("y", 1), "it was discarded");
    CHECK_EQ(agent.learned(), 2);
    CHECK(agent.pending().empty());
  });
}

TEST_CASE("silence counts as the default reward, until a late one corrects it") {
  with_each_ledger([](LiveAgentOptions options) {
    double now = 100;
    options.wait = 10;
    options.default_reward = 1;
    options.clock = [&] { return now; };
    LiveAgent agent(three_coins(), options);
    const DecisionId first = agent.decide_among({"a"}).id;
    now = 105;
    const DecisionId second = agent.decide_among({"a"}).id;
    now = 109.9;
    CHECK_EQ(agent.learned(), 0);
    now = 110;
    CHECK_EQ(agent.pending(), std::vector{second});
    CHECK_NEAR(agent.beliefs()[0].mean, 2.0 / 3, 1e-12);
    agent.learn(first, 0);
    CHECK_NEAR(agent.beliefs()[0].mean, 1.0 / 3, 1e-12);
    CHECK_EQ(agent.learned(), 1);
    CHECK_FAILS(agent.learn(first, 1), "it has the reward 0 already");
  });
  CHECK_FAILS((LiveAgent(three_coins(), {.wait = 1, .default_reward = 0.5})),
              "default_reward is 0.5");
}

TEST_CASE("late rewards leave each default model where timely ones would") {
  for (const BanditProblem& problem : default_model_problems()) {
    INFO("features ", problem.encoding.size(), ", binary ", problem.binary_rewards);
    with_each_ledger([&](const LiveAgentOptions& options) {
      const auto [timely, late] = timely_and_late(problem, "bayes_moss", options, 600);
      CHECK_EQ(late.learned(), 600);
      // Learned scales differ a little. Without the corrections, the means would be 1 to 3
      // intervals off.
      check_alike(late.beliefs(mixed_context(1)), timely.beliefs(mixed_context(1)), 0.25);
    });
  }
}

TEST_CASE("late rewards reach any agent, under a window and a discount too") {
  for (const char* config : {"bayes_moss", "lapsrl", "psrl", "epsilon_greedy"}) {
    for (const LiveAgentOptions& options :
         {LiveAgentOptions(), {.window = 50}, {.discount = 0.98}}) {
      INFO(std::string(config), ", window ", options.window.has_value(), ", discount ",
           options.discount.has_value());
      auto [timely, late] = timely_and_late(three_coins(), config, options, 200);
      check_alike(late.beliefs(), timely.beliefs(), 1e-9);
      const ScratchFolder folder;
      late.save(folder.path() / "agent");
      check_alike(load_live_agent(folder.path() / "agent").beliefs(), timely.beliefs(), 1e-9);
      late.decide();
      check_alike(late.beliefs(), timely.beliefs(), 1e-9);
    }
  }
  // This one has no model to ask. Only with the late rewards is c the best.
  LiveAgent agent = make_live_agent(three_coins(), "ucb", {.wait = 0});
  std::vector<Feedback> rewards;
  rewards.reserve(300);
  for (int k = 0; k < 300; ++k)
    rewards.push_back({forced_decision(agent, k).id, k % 3 == 2 ? 1.0 : 0.0});
  agent.learn(rewards);
  for (int k = 0; k < 10; ++k) CHECK_EQ(agent.decide().arm, "c");
}

TEST_CASE("an agent that is built anew for each late reward goes on choosing at random") {
  double now = 0;
  LiveAgent agent = make_live_agent(three_coins(), "{type: epsilon_greedy, epsilon: 1}",
                                    {.wait = 1, .clock = [&] { return now; }});
  std::vector<DecisionId> ids(30);
  for (DecisionId& id : ids) id = agent.decide().id;
  now = 1;
  std::set<std::string> arms;
  for (const DecisionId id : ids) {
    agent.learn(id, 1);
    arms.insert(agent.decide().arm);
  }
  CHECK_EQ(arms.size(), 3);
}

TEST_CASE("pending decisions are bounded, and so are settled ones in memory") {
  with_each_ledger([](LiveAgentOptions options) {
    options.max_pending = 5;
    LiveAgent agent(three_coins(), options);
    std::vector<DecisionId> ids(20);
    for (DecisionId& id : ids) id = agent.decide().id;
    CHECK_EQ(agent.pending(), std::vector(ids.end() - 5, ids.end()));
    CHECK_EQ(agent.learned(), 0);
    CHECK_FAILS(agent.learn(ids[0], 1), "is not pending");
  });
  LiveAgent agent(three_coins(), {.default_reward = 0, .max_pending = 2, .max_settled = 3});
  for (int k = 0; k < 10; ++k) agent.decide({}, {.event = std::to_string(k)});
  CHECK_EQ(agent.learned(), 8);
  CHECK_FAILS(agent.learn("4", 1), "unknown to this agent");
  agent.learn_events(std::vector<EventFeedback>{{"9", 1}, {"5", 1}});
  CHECK_EQ(agent.learned(), 9);
}

TEST_CASE("events, times and options outlast a save") {
  const ScratchFolder folder;
  LiveAgent agent(three_coins(),
                  {.wait = 1e6, .min_probability = 0.3, .clock = [] { return 0.0; }});
  const Decision waiting = agent.decide_among({"a"}, {}, {.event = "waiting"});
  agent.decide_among({"b"}, {}, {.event = "paid"});
  agent.learn("paid", 1);
  agent.save(folder.path() / "agent");
  LiveAgent loaded =
      LiveAgent::load(folder.path() / "agent");  // By the system's clock, it is late.
  CHECK_EQ(loaded.decide({}, {.event = "waiting"}).id, waiting.id);
  CHECK_EQ(loaded.learned(), 2);
  loaded.learn("paid", 1);
  loaded.learn("waiting", 1);
  CHECK_NEAR(loaded.beliefs()[0].mean, 2.0 / 3, 1e-12);
  CHECK_GE(loaded.decide().propensity.value_or(0), 0.3);
}

TEST_CASE("a retired arm comes back with what it taught") {
  with_each_ledger([](const LiveAgentOptions& options) {
    BanditProblem problem{.binary_rewards = true, .arm_encoding = {{.name = "size"}}};
    problem.add_arm("small", {{"size", 1}});
    problem.add_arm("large", {{"size", 2}});
    LiveAgent agent(problem, options);
    for (int k = 0; k < 30; ++k) agent.learn(agent.decide_among({"small"}).id, 1);
    const std::vector<ArmBelief> before = agent.beliefs();
    agent.retire_arm("small");
    CHECK_FAILS((agent.add_arm("small", {{"size", 3}})), "has other features");
    CHECK_EQ(agent.active_arms(), std::vector<std::string>{"large"});
    CHECK_EQ(agent.add_arm("small"), 0);
    CHECK_FAILS(agent.add_arm("small"), "twice");
    check_alike(agent.beliefs(), before, 0);
  });
}

TEST_CASE("an optional feature may be missing, in any units, and the gap is learned") {
  const FeatureEncoding encoding{{.name = "year", .optional = true},
                                 {.name = "city", .categories = {"Umeå"}, .optional = true}};
  const Vector gaps{{0, 1, 0}};
  CHECK_EQ(encoding.encode({}), gaps);
  CHECK_EQ(encoding.encode({{"year", std::numeric_limits<double>::quiet_NaN()}, {"city", ""}}),
           gaps);
  CHECK_EQ(encoding.encode({{"year", 2020}, {"city", "Umeå"}}), Vector{{2020, 0, 1}});
  CHECK_FAILS(encoding.encode({{"year", infinity}}), "infinite");

  // Early years want a, late ones b, and a gap c.
  const BanditProblem problem{
      .arms = {"a", "b", "c"}, .encoding = encoding, .binary_rewards = true};
  LiveAgent agent(problem);
  Rng rng(1);
  int right = 0;
  for (int k = 0; k < 2000; ++k) {
    const double z = rng.normal();
    const bool is_missing = k < 20 || rng.uniform() < 0.4;
    const Decision decision = agent.decide(is_missing ? Record() : Record{{"year", 2020 + 3 * z}});
    const bool is_right = decision.action == (is_missing ? 2 : z > 0 ? 1 : 0);
    agent.learn(decision.id, is_right ? 1 : 0);
    right += k >= 1000 && is_right ? 1 : 0;
  }
  CHECK_GT(right, 950);

  const ScratchFolder folder;
  const DecisionLog log = read_decision_log(
      {.path = folder.write("log.csv", "year,city,action,reward\n,,a,1\n2020,Umeå,b,0\n")},
      problem);
  CHECK_EQ(Vector(log.contexts.row(0)), gaps);
  CHECK_EQ(log.rows(), 2);
}

TEST_CASE("under a least probability, propensities weigh every arm rightly") {
  constexpr double floor = 0.05;
  constexpr int rounds = 20'000;
  for (const char* config : {"bayes_moss", "lapsrl"}) {
    LiveAgent agent = make_live_agent(three_coins(), config, {.min_probability = floor});
    for (int k = 0; k < 30; ++k)
      agent.learn(forced_decision(agent, k).id, k % 3 == 0 || k == 1 ? 1 : 0);
    std::map<std::string, double> weights;
    double least = 1;
    for (int k = 0; k < rounds; ++k) {
      const Decision decision = agent.decide();
      least = std::min(least, decision.propensity.value_or(0));
      weights[decision.arm] += 1 / decision.propensity.value_or(0) / rounds;
    }
    CHECK_GE(least, floor);
    for (const char* arm : {"a", "b", "c"})
      CHECK_NEAR(weights[arm], 1, 4.5 * std::sqrt(1 / floor / rounds));
  }
  CHECK_FAILS(LiveAgent(three_coins(), {.min_probability = 0.4}).decide(),
              "min_probability: is over 1/3");
}

TEST_CASE("an agent's own log evaluates a trained successor") {
  const ScratchFolder folder;
  const auto path = folder.path() / "store.db";
  // The successor has other actions for the arms, and prefers one that the logger has given up.
  LiveAgent successor({.arms = {"c", "x", "a"}, .binary_rewards = true});
  for (int k = 0; k < 200; ++k) successor.learn(successor.decide_among({"c"}).id, 1);
  LiveAgent logger(three_coins(), {.store = path, .min_probability = 0.1});
  Rng rng(1);
  for (int k = 0; k < 4000; ++k) {
    const Decision decision = logger.decide();
    logger.learn(decision.id,
                 rng.uniform() < 0.8 - 0.25 * static_cast<double>(decision.action) ? 1 : 0);
  }
  const DecisionLog log = read_decision_log({.path = path});
  const OfflineResult result = evaluate_offline(successor, log, {.learn = false});
  CHECK_NEAR(result.self_normalized.value_or(Estimate()).value, 0.3, 4.5 * std::sqrt(0.21 / 400));
  CHECK(result.warnings.empty());
  CHECK_EQ(successor.learned(), 200);
  CHECK_EQ(successor.problem().arms.size(), 3);

  // It is scored on its own arms: not on b, which it lacks, nor on one that is retired.
  successor.retire_arm("c");
  CHECK_NEAR(evaluate_offline(successor, log).self_normalized.value_or(Estimate()).value, 0.8,
             0.04);
  successor.retire_arm("a");
  CHECK_FAILS(evaluate_offline(successor, log), "it has none of the arms");

  LiveAgent informed(log.problem);
  informed.learn(log);
  for (const LiveAgent* agent : {&logger, &informed})
    CHECK_CONTAINS(evaluate_offline(*agent, log).warnings.at(0),
                   "it was trained on rows of this log");
  CHECK_FAILS(logger.learn(log), "already");
}
