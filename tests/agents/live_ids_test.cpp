#include <set>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/experiment/live.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

BanditProblem coins() { return {.arms = {"a", "b"}, .binary_rewards = true}; }

std::vector<Index> next_choices(LiveAgent& agent) {
  std::vector<Index> actions(64);
  for (Index& action : actions) action = agent.decide().action;
  return actions;
}

/// Learns anything, and fails in the work that a large batch leaves.
class FailsToCatchUp final : public Agent, public LearnsLive {
  Action act(const Observation& /*observation*/) override { return 0; }
  void catch_up() override { throw NumericalError("no draw"); }
};

}  // namespace

TEST_CASE("no id is given out twice, by an agent, its copies or another") {
  const ScratchFolder folder;
  const auto path = folder.path() / "agent";
  LiveAgent agent(coins());
  const DecisionId saved = agent.decide().id;
  agent.save(path);
  const DecisionId lost = agent.decide().id;

  std::set<DecisionId> ids{saved, lost};
  for (int life = 0; life < 20; ++life) {
    LiveAgent copy = life % 2 == 0 ? LiveAgent::load(path) : LiveAgent(coins());
    for (int k = 0; k < 10; ++k) CHECK(ids.insert(copy.decide().id).second);
    CHECK_FAILS(copy.learn(lost, 1), "is not pending");
    if (life % 2 == 0) CHECK_NOTHROW(copy.learn(saved, 1));
  }
  CHECK_LT(*ids.rbegin(), DecisionId{1} << 53);
}

TEST_CASE("pending decisions stay oldest first through many restarts") {
  const ScratchFolder folder;
  LiveAgent agent(coins());
  std::vector<DecisionId> ids;
  for (int life = 0; life < 12; ++life) {
    ids.push_back(agent.decide().id);
    agent.save(folder.path() / "agent");
    agent = LiveAgent::load(folder.path() / "agent");
  }
  CHECK_EQ(agent.pending(), ids);
}

TEST_CASE("workers from one file choose by their own seeds") {
  const ScratchFolder folder;
  for (const char* config : {"lapsrl", "psrl", "ucb", "epsilon_greedy", "random"}) {
    INFO(std::string(config));
    make_live_agent(coins(), config).save(folder.path() / "agent");
    const auto worker = [&](std::uint64_t seed) {
      LiveAgent agent = load_live_agent(folder.path() / "agent");
      agent.reseed(seed);
      return next_choices(agent);
    };
    CHECK_EQ(worker(1), worker(1));
    CHECK_NE(worker(1), worker(2));
  }
}

TEST_CASE("a batch that has been learned is not reported as failed") {
  LiveAgent agent(coins(), [](const EnvSpec&, std::uint64_t) { return FailsToCatchUp(); });
  std::vector<Feedback> batch(200);
  for (Feedback& feedback : batch) feedback = {agent.decide().id, 1};
  CHECK_NOTHROW(agent.learn(batch));
  CHECK_EQ(agent.learned(), 200);
}
