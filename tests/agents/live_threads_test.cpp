// scripts/test-threads runs this under ThreadSanitizer.

#include <array>
#include <set>
#include <thread>

#include <lapsrl/agents/live_agent.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

TEST_CASE("threads can share a live agent, through every call that it has") {
  constexpr int rounds = 100;
  const BanditProblem problem{
      .arms = {"a", "b"},
      .encoding = {{.name = "x"}, {.name = "kind", .categories = {"p", "q"}}},
      .binary_rewards = true};
  LiveAgent agent(problem, {.window = 150});
  const DecisionLog log{
      .problem = problem, .contexts = Matrix::Ones(1, 3), .actions = {1}, .rewards = {1}};
  const ScratchFolder folder;
  const auto path = folder.path() / "agent";

  std::array<std::vector<DecisionId>, 3> ids;
  const auto serve = [&](std::size_t thread) {
    for (int k = 0; k < rounds; ++k) {
      const Decision decision = agent.decide({{"x", k % 7}, {"kind", "q"}},
                                             {.propensity = k % 10 == 0, .propensity_draws = 2});
      ids[thread].push_back(decision.id);
      if (k % 4 == 0) {
        agent.discard(decision.id);
      } else {
        agent.learn(decision.id, k % 2);
      }
      if (k % 25 == 0) agent.save(path);
    }
  };
  const auto manage = [&] {
    for (int k = 0; k < 5; ++k) {
      agent.add_arm(std::to_string(k));
      agent.learn(log);
      agent.skip_ids_to(2);
      agent.reseed(k);
      const Record context{{"x", k}, {"kind", "p"}};
      CHECK_EQ(agent.beliefs(context).size(), k + 3);
      agent.rank(context, 2, {.event = std::to_string(k)});
      for (const Index slot : {0, 1}) agent.discard(std::to_string(k), slot);
      agent.save(path);
      CHECK_GE(LiveAgent::load(path).problem().arms.size(), 3);
      CHECK_LE(agent.pending().size(), ids.size());
      CHECK_EQ(agent.problem().arms.size(), k + 3);
      CHECK_GT(agent.learned() + agent.sampler_report().draws, k);
    }
  };
  {
    const std::array threads = {std::jthread(serve, 0), std::jthread(serve, 1),
                                std::jthread(serve, 2), std::jthread(manage)};
  }

  std::set<DecisionId> distinct;
  for (const auto& own : ids) distinct.insert(own.begin(), own.end());
  CHECK_EQ(distinct.size(), 3 * rounds);
  CHECK_EQ(agent.learned(), 3 * 75 + 5);
  CHECK(agent.pending().empty());
}
