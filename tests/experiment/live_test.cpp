#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"
#include "tests/support/forgery.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

BanditProblem problem(bool contexts, bool binary) {
  const FeatureEncoding one_feature{{.name = "x"}};
  return {.arms = {"a", "b", "c"},
          .encoding = contexts ? one_feature : FeatureEncoding(),
          .binary_rewards = binary,
          .noise_std = binary ? std::nullopt : std::optional(0.3)};
}

std::vector<Index> play(LiveAgent& agent, int rounds) {
  std::vector<Index> actions;
  for (int k = 0; k < rounds; ++k) {
    const Decision decision = agent.decide({{"x", std::sin(k)}});
    agent.learn(decision.id, (k + decision.action) % 3 == 0 ? 1 : 0);
    actions.push_back(decision.action);
  }
  return actions;
}

void check_file_is_enough(LiveAgent agent) {
  const ScratchFolder folder;
  play(agent, 20);
  agent.add_arm("d");
  agent.save(folder.path() / "agent");
  LiveAgent loaded = load_live_agent(folder.path() / "agent");
  CHECK_EQ(play(loaded, 40), play(agent, 40));
}

}  // namespace

TEST_CASE("a live agent from a config is loaded from its file alone") {
  for (const char* agent :
       {"psrl", "ucb", "ids", "bayes_moss", "random", "{type: epsilon_greedy, epsilon: 0.4}",
        "{type: lapsrl, init: cold, sampler: mala, model: {prior: {type: student_t, scale: 0.1}}}",
        "{type: lapsrl, model: {type: neural_arms, hidden: [3]}}"}) {
    INFO(std::string(agent));
    check_file_is_enough(make_live_agent(problem(true, true), agent, {.window = 15, .seed = 2}));
  }
}

TEST_CASE("the default live agent is the one that a config calls bayes_moss") {
  for (const bool contexts : {false, true}) {
    for (const bool binary : {false, true}) {
      check_file_is_enough(LiveAgent(problem(contexts, binary)));
    }
  }
}

TEST_CASE("a live agent's file of format 1 opens whole") {
  const auto path = source_path("tests/data/agents_v1/live.agent");
  if (std::getenv("LAPSRL_WRITE_SAMPLES") != nullptr && !std::filesystem::exists(path)) {
    BanditProblem named = problem(false, true);
    named.encoding = FeatureEncoding(
        {{.name = "x", .center = 0.1, .scale = 0.7}, {.name = "städ", .categories = {"ja", "nej"}}},
        UnknownCategory::zeros);
    LiveAgent agent = make_live_agent(named, "lapsrl", {.window = 12, .seed = 7});
    agent.add_arm("d");
    for (int k = 0; k < 20; ++k) {
      const Decision decision = agent.decide({{"x", std::sin(k)}, {"städ", "ja"}});
      if (k % 10 != 3) agent.learn(decision.id, k % 2);
    }
    agent.save(path);
  }
  const ScratchFolder folder;
  const std::string old = read_bytes(path);
  REQUIRE(old[8] == 1);
  for (const std::string& bytes : {old, with_foreign_caches(old)}) {
    LiveAgent agent = load_live_agent(folder.write("old", bytes));
    agent.save(folder.path() / "new");
    const auto again = lasting_values(read_bytes(folder.path() / "new"));
    for (const auto& [place, value] : lasting_values(old)) {
      INFO(place);
      CHECK((again.contains(place) && again.at(place) == value));
    }
    CHECK_EQ(agent.problem().arms, std::vector<std::string>{"a", "b", "c", "d"});
    CHECK_EQ(agent.problem().encoding.encode({{"x", 0.1}, {"städ", "nej"}}), Vector{{0, 0, 1}});
    CHECK_EQ(agent.learned(), 18);
    CHECK_EQ(agent.pending(), std::vector<DecisionId>{4, 14});
    agent.learn({{14, 1}, {4, 0}});
    CHECK_GT(agent.decide({{"x", 1}, {"städ", "kanske"}}).id, 20);
  }
}

TEST_CASE("psrl's default model is one with an exact posterior") {
  const EnvSpec spec = problem(true, true).spec();
  const auto model_of = [&](const char* agent) {
    return detail::configure_agent(parse_yaml(agent), spec).resolved.at("model").at("type").value;
  };
  CHECK_EQ(model_of("lapsrl"), "logistic_arms");
  CHECK_EQ(model_of("psrl"), "linear_arms");
}

TEST_CASE("a live agent's config is checked as any other") {
  CHECK_FAILS(make_live_agent(problem(true, true), "{type: lapsrl, model: logistic_arm}"),
              "logistic_arms");
  CHECK_FAILS(make_live_agent(problem(true, true), "oracle"), "ground truth");
}

TEST_CASE("a batch with a reward that the model refuses is not learned in part") {
  BanditProblem unknown_rewards = problem(false, false);
  unknown_rewards.noise_std.reset();
  for (const auto& [given, model] : {std::pair(problem(true, false), "neural_arms"),
                                     std::pair(unknown_rewards, "bernoulli_arms")}) {
    LiveAgent agent =
        make_live_agent(given, std::string("{type: lapsrl, model: {type: ") + model +
                                   (given.noise_std ? ", learn_scale: false}}" : "}}"));
    for (int k = 0; k < 2; ++k) agent.decide({{"x", 1}});
    const ScratchFolder folder;
    agent.save(folder.path() / "before");

    const std::vector<DecisionId> ids = agent.pending();
    CHECK_FAILS((agent.learn({{ids[0], 1}, {ids[1], 1e9}})),
                "the id " + std::to_string(ids[1]) + ": " + model);
    const DecisionLog log{given, Matrix::Ones(2, given.encoding.size()), {0, 1}, {1, 1e9}};
    CHECK_FAILS(agent.learn(log), std::string("the log's decision 2: ") + model);
    agent.save(folder.path() / "after");
    CHECK((read_bytes(folder.path() / "after") == read_bytes(folder.path() / "before")));
  }
}
