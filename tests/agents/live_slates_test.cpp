#include <array>
#include <set>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/live.hpp>

#include "tests/support/live.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

std::string order_of(const std::vector<Decision>& slate) {
  std::string order;
  for (const Decision& decision : slate) order += decision.arm;
  return order;
}

}  // namespace

TEST_CASE("a slate has distinct arms, each with its own id, and its event repeats it") {
  with_each_ledger([](const LiveAgentOptions& options) {
    LiveAgent agent(three_coins(), options);
    for (int k = 0; k < 50; ++k) agent.learn(agent.decide_among({"b"}).id, 1);
    const DecisionId earlier = agent.decide().id;
    CHECK_FAILS((agent.rank_among({"a", "b", "x"}, {}, 2)), "'x' is not an arm");
    CHECK_FAILS(agent.rank({}, 0), "slots");
    CHECK_EQ(agent.problem().slots, 1);

    const std::vector<Decision> slate = agent.rank({}, 5, {.event = "page"});
    CHECK_EQ(std::set{slate.at(0).arm, slate.at(1).arm, slate.at(2).arm}.size(), 3);
    CHECK_EQ(agent.problem().slots, 3);
    CHECK_GT(agent.beliefs()[1].mean, 0.9);  // What came before the first slate is kept.
    CHECK_EQ(order_of(agent.rank({}, 3, {.event = "page"})), order_of(slate));
    CHECK_FAILS(agent.learn("page", 1), "is a slate of 3, so give a slot");
    agent.decide();
    for (const Index slot : {-1, 3}) CHECK_FAILS(agent.learn("page", 1, slot), "is not pending");
    agent.learn("page", 1, 2);
    agent.learn({{slate[0].id, 0}, {earlier, 1}});
    CHECK_EQ(agent.pending().front(), slate[1].id);
    CHECK_EQ(agent.learned(), 53);
  });
}

TEST_CASE("a slot's effect is not taken for its arm's") {
  // b is the better arm, but has mostly stood in a slot that costs it 2 in log odds.
  for (const bool binary : {true, false}) {
    DecisionLog log{.problem = {.arms = {"a", "b", "c"}, .binary_rewards = binary, .slots = 2},
                    .contexts = Matrix(9000, 0)};
    Rng rng(1);
    const std::array<double, 3> scores = {0, 0.5, -1};
    for (int k = 0; k < 9000; ++k) {
      const Index arm = k % 3;
      const Index slot = rng.uniform() < std::array{0.1, 0.9, 0.5}[arm] ? 1 : 0;
      const double score = scores[arm] - 2 * static_cast<double>(slot);
      log.actions.push_back(arm);
      log.slots.push_back(slot);
      log.rewards.push_back(binary ? (rng.uniform() < sigmoid(score) ? 1 : 0)
                                   : score + rng.normal());
    }
    LiveAgent agent({.arms = {"a", "b", "c"}, .binary_rewards = binary});
    agent.learn(log);
    const std::vector<ArmBelief> arms = agent.beliefs();
    for (int k = 0; k < 3; ++k)
      CHECK_NEAR(arms[k].mean, binary ? sigmoid(scores[k]) : scores[k], binary ? 0.06 : 0.12);
    CHECK_EQ(order_of(agent.rank({}, 2)), "ba");
  }
}

TEST_CASE("any agent that can take a context ranks, and its file keeps that") {
  for (const char* config : {"bayes_moss", "lapsrl", "psrl", "epsilon_greedy", "random"}) {
    INFO(std::string(config));
    const ScratchFolder folder;
    LiveAgent agent = make_live_agent(three_coins(), config);
    for (const Index slots : {1, 2, 3}) {
      agent.save(folder.path() / "agent");
      LiveAgent loaded = load_live_agent(folder.path() / "agent");
      for (int k = 0; k < 10; ++k) {
        const std::array slates = {agent.rank({}, slots), loaded.rank({}, slots)};
        CHECK_EQ(order_of(slates[0]), order_of(slates[1]));
        agent.learn(slates[0].back().id, k % 2);
        loaded.learn(slates[1].back().id, k % 2);
      }
    }
  }
  CHECK_FAILS(make_live_agent(three_coins(), "{type: psrl, model: bernoulli_arms}").rank({}, 2),
              "the slot is a feature of the context");
  LiveAgent forgetful = make_live_agent(three_coins(), "ucb");
  forgetful.learn(forgetful.decide().id, 1);
  CHECK_FAILS(forgetful.rank({}, 2), "give the problem its `slots` at the start");
}

TEST_CASE("beliefs are the posterior's mean, interval and chances") {
  LiveAgent coins(three_coins());
  coins.learn(coins.decide_among({"b"}).id, 1);
  const std::vector<ArmBelief> arms = coins.beliefs_among({"b", "a"});
  CHECK_EQ(arms.at(1).arm, "b");  // Beta(2, 1), whose distribution function is a square.
  CHECK_NEAR(arms[1].mean, 2.0 / 3, 1e-12);
  CHECK_NEAR(arms[1].low, std::sqrt(0.025), 1e-9);
  CHECK_NEAR(arms[1].high, std::sqrt(0.975), 1e-9);
  CHECK_NEAR(arms[1].chance_best, 2.0 / 3, 0.01);
  CHECK_FAILS(make_live_agent(three_coins(), "ucb").beliefs(), "no posterior");

  // A prior without a closed form takes draws, and here it hardly differs from the Gaussian one.
  const BanditProblem problem{
      .arms = {"a", "b"}, .encoding = {{.name = "x"}}, .binary_rewards = true};
  LiveAgent gaussian =
      make_live_agent(problem, "{type: lapsrl, model: {prior: {type: gaussian, std: 2}}}");
  LiveAgent drawn =
      make_live_agent(problem, "{type: lapsrl, model: {prior: {type: student_t, scale: 2}}}");
  for (LiveAgent* agent : {&gaussian, &drawn}) {
    for (int k = 0; k < 200; ++k)
      agent->learn(agent->decide_among({k % 2 == 0 ? "a" : "b"}, mixed_context(k)).id,
                   k % 7 < 2 + k % 2 ? 1 : 0);
  }
  check_alike(drawn.beliefs({{"x", 1}}), gaussian.beliefs({{"x", 1}}), 0.15);
  CHECK_NEAR(drawn.beliefs({{"x", 1}})[0].chance_best, gaussian.beliefs({{"x", 1}})[0].chance_best,
             0.1);
}

TEST_CASE("the intervals of beliefs cover the truth under each default model") {
  for (const BanditProblem& problem : default_model_problems()) {
    INFO("features ", problem.encoding.size(), ", binary ", problem.binary_rewards);
    int covered = 0;
    for_each_seed(40, [&](Rng& rng) {
      const std::array means = {0.2, 0.5, 0.6};
      LiveAgent agent(problem);
      for (int k = 0; k < 300; ++k) {
        const Decision decision = agent.decide_among({problem.arms[k % 3]}, mixed_context(k));
        const double mean = means[decision.action];
        agent.learn(decision.id,
                    problem.binary_rewards ? (rng.uniform() < mean ? 1 : 0) : mean + rng.normal());
      }
      double total = 0;
      for (int k = 0; const ArmBelief& arm : agent.beliefs(mixed_context(1))) {
        covered += arm.low < means[k] && means[k] < arm.high ? 1 : 0;
        total += arm.chance_best;
        ++k;
      }
      CHECK_NEAR(total, 1, 1e-9);
    });
    CHECK_GE(covered, 104);  // 114 are expected, with a deviation of 2.4.
  }
}

TEST_CASE("beliefs change no later decision") {
  for (const BanditProblem& problem : default_model_problems()) {
    for (const char* config : {"bayes_moss", "lapsrl"}) {
      for (const std::optional<Index> window : {std::optional<Index>(), std::optional<Index>(25)}) {
        const auto play = [&](bool asks) {
          LiveAgent agent = make_live_agent(problem, config, {.window = window, .wait = 0});
          std::vector<std::optional<double>> chances;
          for (int k = 0; k < 60; ++k) {
            const Decision decision = agent.decide(mixed_context(k), {.propensity = true});
            if (asks) agent.beliefs(mixed_context(k + 1));
            if (k % 3 == decision.action) agent.learn(decision.id, 1);
            if (asks) agent.beliefs(mixed_context(k + 2));
            chances.push_back(decision.propensity);
          }
          return chances;
        };
        CHECK((play(true) == play(false)));
      }
    }
  }
}

TEST_CASE("a batch is answered as its requests would be one by one, or not at all") {
  with_each_ledger([](const LiveAgentOptions& options) {
    const BanditProblem problem = default_model_problems()[2];
    LiveAgent batched(problem, options);
    LiveAgent single(problem);
    std::vector<Request> batch;
    batch.reserve(22);
    for (int k = 0; k < 20; ++k) batch.push_back({mixed_context(k), {}, std::to_string(k)});
    batch.push_back(batch.front());
    batch.push_back({mixed_context(0), std::vector<Candidate>{"x"}});
    CHECK_FAILS(batched.decide_batch(batch), "item 21 of the batch, from 0: 'x' is not an arm");
    batch.pop_back();
    CHECK_FAILS(batched.decide_batch(batch, {.event = "all"}), "give each request its own");
    CHECK(batched.pending().empty());

    const std::vector<Decision> decisions = batched.decide_batch(batch, {.propensity = true});
    for (int k = 0; k < 20; ++k)
      CHECK_EQ(decisions[k].arm, single.decide(mixed_context(k), {.propensity = true}).arm);
    CHECK_EQ(decisions.at(20).id, decisions[0].id);
    CHECK_EQ(batched.pending().size(), 20);
    check_alike(batched.beliefs_batch(batch).at(3), single.beliefs(mixed_context(3)), 0);
    const std::vector<Request> pages = {{mixed_context(0)},
                                        {mixed_context(1), std::vector<Candidate>{"c"}}};
    const auto slates = batched.rank_batch(pages, 2);
    CHECK_EQ(slates.at(0).size(), 2);
    CHECK_EQ(order_of(slates.at(1)), "c");
  });
}
