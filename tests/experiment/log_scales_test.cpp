// Offline evaluation on rewards far from 0, and on few matches.

#include <fmt/format.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/live.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Three arms that pay `offset` plus 0, 1 and 2, and with `contexts` a slope of their own.
std::string shifted_log(std::uint64_t seed, double offset, bool contexts) {
  Rng rng(seed);
  std::string text = contexts ? "action,reward,x\n" : "action,reward\n";
  for (int row = 0; row < 300; ++row) {
    const auto arm = static_cast<double>(rng.index(3));
    const double x = contexts ? rng.normal() : 0;
    text += fmt::format("{},{}", arm, offset + arm + (1 - arm) * x + rng.normal());
    text += contexts ? fmt::format(",{}\n", x) : "\n";
  }
  return text;
}

LoadedEvaluation evaluation_of(const std::string& log, std::string_view agents) {
  const ScratchFolder folder;
  folder.write("log.csv", log);
  return load_evaluation(parse_yaml(fmt::format("{{log: {{path: log.csv}}, agents: {}}}", agents),
                                    folder.path() / "config.yaml"));
}

class FirstArm final : public Agent {
  Action act(const Observation& /*observation*/) override { return 0; }
};

}  // namespace

TEST_CASE("a constant that is added to a log's rewards changes no agent's advantage") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const bool contexts = seed % 2 == 1;
    const auto results = [&](double offset) {
      return run_evaluation(
          evaluation_of(shifted_log(seed, offset, contexts), "[lapsrl, psrl, ucb, epsilon_greedy]")
              .evaluation);
    };
    const std::vector<EvaluatedAgent> near = results(0);
    for (const double offset : {1e5, -1e7}) {
      const std::vector<EvaluatedAgent> far = results(offset);
      for (std::size_t i = 0; i < near.size(); ++i) {
        INFO(near[i].name, ", seed ", seed, ", offset ", offset);
        CHECK(far[i].result.matches == near[i].result.matches);
        CHECK_NEAR(far[i].result.advantage->value, near[i].result.advantage->value, 1e-6);
      }
    }
  }
}

TEST_CASE("a model's own centre is kept, with a warning if it misses a log's rewards") {
  const std::string log = shifted_log(1, 1e5, true);
  const auto warnings = [&](const char* model) {
    const LoadedEvaluation loaded =
        evaluation_of(log, fmt::format("[{{type: lapsrl, model: {}}}]", model));
    return loaded.warnings;
  };
  // The first is of propensities.
  for (const char* model : {"linear_arms", "neural_arms"}) CHECK(warnings(model).size() == 1);
  for (const char* model : {"{type: neural_arms, reward_mean: 0, reward_scale: 10}",
                            "{type: linear_arms, prior: gaussian}"}) {
    CHECK_CONTAINS(warnings(model).back(), "its prior all but rules out");
  }
  CHECK_CONTAINS(
      evaluation_of(log, "[{type: psrl, model: {prior: {type: gaussian, mean: 100001, std: 10}}}]")
          .warnings.back(),
      "Set reward_mean");
}

TEST_CASE("one wild reward or feature in a log does not keep an agent from learning it") {
  Rng rng(1);
  std::string text = "action,reward,x\n0,1,1e7\n";
  for (int row = 0; row < 3000; ++row) {
    const Index arm = rng.index(2);
    const double x = rng.normal();
    text +=
        fmt::format("{},{},{}\n", arm, row == 50 ? -1e6 : (arm == 1 ? x : -x) + rng.normal(), x);
  }
  const DecisionLog log = evaluation_of(text, "[random]").evaluation.log;
  for (const char* config : {"lapsrl", "ucb"}) {
    LiveAgent agent = make_live_agent(log.problem, config);
    agent.learn(log);
    for (int k = 0; k < 20; ++k) CHECK(agent.decide({{"x", k % 2 - 0.5}}).action == k % 2);
  }
}

TEST_CASE("where a few heavy matches miss the rare rewards, the advantage's interval holds 0") {
  for (const double prize : {1.0, 25.0}) {
    CAPTURE(prize);
    DecisionLog log{.problem = {.arms = {"a", "b"}, .binary_rewards = prize == 1}};
    for (int row = 0; row < 3000; ++row) {
      const bool heavy = row % 500 == 0;
      const bool light = row % 20 == 1;
      log.actions.push_back(heavy || light ? 0 : 1);
      log.propensities.push_back(heavy ? 0.002 : 0.9);
      log.rewards.push_back(row == 1 || row % 150 == 2 ? prize : 0);
    }
    log.contexts.resize(log.rows(), 0);
    FirstArm agent;
    const OfflineResult result = evaluate_offline(agent, log);
    REQUIRE(result.effective_sample_size < 8);
    CHECK(result.self_normalized->interval->high > result.logged.value);
    CHECK(result.advantage->interval->low < 0);
    CHECK(result.advantage->interval->high > 0);
  }
}
