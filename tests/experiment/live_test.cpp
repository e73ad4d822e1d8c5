#include <lapsrl/experiment/agent_loader.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/live.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

BanditProblem problem(bool contexts, bool binary) {
  return {.arms = {"a", "b", "c"},
          .encoding = contexts ? FeatureEncoding{{.name = "x"}} : FeatureEncoding(),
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
       {"psrl", "ucb", "random", "{type: epsilon_greedy, epsilon: 0.4}",
        "{type: lapsrl, init: cold, sampler: mala, model: {prior: {type: student_t, scale: 0.1}}}",
        "{type: lapsrl, model: {type: neural_arms, hidden: [3]}}"}) {
    INFO(std::string(agent));
    check_file_is_enough(make_live_agent(problem(true, true), agent, {.window = 15, .seed = 2}));
  }
}

TEST_CASE("the default live agent is the one that a config calls lapsrl") {
  for (const bool contexts : {false, true}) {
    for (const bool binary : {false, true}) {
      check_file_is_enough(LiveAgent(problem(contexts, binary)));
    }
  }
}

TEST_CASE("psrl's default model is one with an exact posterior") {
  const EnvSpec spec = problem(true, true).spec();
  const auto model_of = [&](const char* agent) {
    return read_agent(parse_yaml(agent), spec).resolved.at("model").at("type").value;
  };
  CHECK_EQ(model_of("lapsrl"), "logistic_arms");
  CHECK_EQ(model_of("psrl"), "linear_arms");
}

TEST_CASE("a live agent's config is checked as any other") {
  CHECK_FAILS(make_live_agent(problem(true, true), "{type: lapsrl, model: logistic_arm}"),
              "logistic_arms");
  CHECK_FAILS(make_live_agent(problem(true, true), "oracle"), "ground truth");
}
