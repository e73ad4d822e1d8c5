// Live agents whose arms come and go.

#include <map>

#include <fmt/format.h>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/experiment/live.hpp>

#include "tests/support/average.hpp"
#include "tests/support/files.hpp"
#include "tests/support/play.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

BanditProblem bookshop() {
  BanditProblem problem{.encoding = {{.name = "age"}},
                        .binary_rewards = true,
                        .arm_encoding = {{.name = "kind", .categories = {"comic", "essay"}}},
                        .pair_encoding = {{.name = "seen"}}};
  for (const std::string name : {"c1", "c2", "e1", "e2"})
    problem.add_arm(name, {{"kind", name[0] == 'c' ? "comic" : "essay"}});
  return problem;
}

std::vector<Candidate> shelf_of(const std::vector<std::string>& arms,
                                const std::string& seen = "") {
  std::vector<Candidate> shelf;
  shelf.reserve(arms.size());
  for (const std::string& arm : arms) shelf.emplace_back(arm, Record{{"seen", arm == seen}});
  return shelf;
}

/// The young buy comics and the old essays, but nobody what they have seen.
std::vector<std::string> sell_books(LiveAgent& agent, int visits, Rng& rng) {
  std::vector<std::string> chosen;
  for (int k = 0; k < visits; ++k) {
    const std::vector<std::string> arms = agent.active_arms();
    const std::string& seen = arms[rng.index(std::ssize(arms))];
    const double age = rng.normal();
    const Decision decision =
        agent.decide_among(shelf_of(arms, seen), {{"age", age}}, {.propensity = k % 3 == 0});
    const bool suits = (decision.arm[0] == 'e') == (age > 0) && decision.arm != seen;
    agent.learn(decision.id, rng.uniform() < (suits ? 0.8 : 0.1) ? 1 : 0);
    chosen.push_back(decision.arm);
  }
  return chosen;
}

std::string saved_bytes(const LiveAgent& agent) {
  const ScratchFolder folder;
  agent.save(folder.path() / "agent");
  return read_bytes(folder.path() / "agent");
}

LiveAgent reloaded(const LiveAgent& agent) {
  const ScratchFolder folder;
  agent.save(folder.path() / "agent");
  return load_live_agent(folder.path() / "agent");
}

}  // namespace

TEST_CASE("a new item starts from what similar ones taught, and a retired one is never chosen") {
  for_each_seed(2, [](Rng& rng) {
    LiveAgent agent(bookshop(), {.seed = rng()});
    sell_books(agent, 5000, rng);
    agent.add_arm("c3", {{"kind", "comic"}});
    agent.add_arm("e3", {{"kind", "essay"}});
    const auto share = [&](const std::vector<Candidate>& shelf, double age) {
      Average first;
      for (int k = 0; k < 200; ++k)
        first.add(agent.decide_among(shelf, {{"age", age}}).arm == shelf[0].arm);
      return first.mean();
    };
    CHECK(share(shelf_of({"e3", "c3"}), 1.5) > 0.9);
    CHECK(share(shelf_of({"e3", "c3"}), -1.5) < 0.1);
    CHECK(share(shelf_of({"e1", "e2"}, "e1"), 1) < 0.05);

    const Decision late = agent.decide_among(shelf_of({"e1"}), {{"age", 1}});
    agent.retire_arm("e1");
    agent.learn(late.id, 1);
    CHECK(std::ranges::count(sell_books(agent, 100, rng), "e1") == 0);
  });
}

TEST_CASE("a bad set of eligible arms, or a bad item, is an error that changes nothing") {
  LiveAgent agent(bookshop());
  agent.retire_arm("c2");
  const std::string before = saved_bytes(agent);
  const Record context{{"age", 0}};
  CHECK_FAILS(agent.decide_among({}, context), "no arm is eligible");
  CHECK_FAILS(agent.decide_among(shelf_of({"c1", "e9"}), context), "'e9' is not an arm");
  CHECK_FAILS(agent.decide_among(shelf_of({"c1", "c2"}), context), "'c2' is retired");
  CHECK_FAILS(agent.decide_among(shelf_of({"c1", "c1"}), context), "'c1' twice");
  CHECK_FAILS(agent.decide_among({"c1"}, context), "lacks 'seen'");
  CHECK_FAILS(agent.decide(context), "decide_among()");
  CHECK_FAILS(agent.add_arm("new"), "lacks 'kind'");
  CHECK_FAILS((agent.add_arm("new", {{"kind", "poem"}})), "'poem' is not a known category");
  CHECK_FAILS(agent.retire_arm("c2"), "is retired");
  CHECK((saved_bytes(agent) == before));

  const BanditProblem two{.arms = {"a", "b"}, .binary_rewards = true};
  LiveAgent own(two, [](const EnvSpec&, std::uint64_t) { return always(1); });
  CHECK(own.decide_among({"a", "b"}).arm == "b");
  CHECK_FAILS(own.decide_among({"a"}), "cannot choose among some of the arms");
  LiveAgent plain(two);
  plain.retire_arm("a");
  plain.retire_arm("b");
  CHECK_FAILS(plain.decide(), "all are retired");
}

TEST_CASE("every agent keeps to the eligible arms, and its propensities are its frequencies") {
  constexpr int count = 3000;
  const BanditProblem plain{.arms = {"a", "b", "c", "d"}, .binary_rewards = true};
  BanditProblem contextual = plain;
  contextual.encoding = {{.name = "x"}};
  for (const BanditProblem& problem : {plain, contextual}) {
    for (const std::string config :
         {"lapsrl", "psrl", "ucb", "epsilon_greedy", "random",
          "{type: lapsrl, sampler: normal_approximation}", "{type: lapsrl, model: shared_arms}"}) {
      CAPTURE(config);
      LiveAgent agent = make_live_agent(problem, config);
      for (int k = 0; k < 80; ++k)
        agent.learn(agent.decide_among({problem.arms[k % 4]}, {{"x", 1}}).id, k / 4 < 8 + k % 4);
      std::map<std::string, Average> inverses = {{"a", {}}, {"c", {}}};
      Average ordinary, with_chance;
      for (int k = 0; k < count; ++k) {
        const Decision decision = agent.decide_among({"c", "a"}, {{"x", 1}}, {.propensity = true});
        REQUIRE(inverses.contains(decision.arm));
        for (auto& [arm, inverse] : inverses)
          inverse.add(arm == decision.arm ? 1 / *decision.propensity : 0);
        with_chance.add(decision.arm == "a");
        ordinary.add(agent.decide_among({"c", "a"}, {{"x", 1}}).arm == "a");
      }
      CHECK_MEAN(inverses["c"], 1);
      if (config != "ucb") CHECK_MEAN(inverses["a"], 1);
      CHECK_NEAR(with_chance.mean(), ordinary.mean(), 0.05);
    }
  }
}

TEST_CASE("a saved catalogue goes on bit for bit, whatever it learns or forgets") {
  BanditProblem priced = bookshop();
  priced.binary_rewards = false;
  for (const BanditProblem& problem : {bookshop(), priced}) {
    for (const LiveAgentOptions& options :
         {LiveAgentOptions{}, {.window = 50}, {.discount = 0.98}}) {
      for (const std::string config :
           {"lapsrl", "psrl", "epsilon_greedy", "{type: lapsrl, sampler: auto}",
            problem.binary_rewards ? "{type: lapsrl, model: logistic_arms}"
                                   : "{type: lapsrl, model: linear_arms}"}) {
        CAPTURE(config);
        CAPTURE(problem.binary_rewards);
        CAPTURE(options.window.has_value());
        LiveAgent agent = make_live_agent(problem, config, options);
        Rng rng(1);
        sell_books(agent, 70, rng);
        agent.add_arm("e3", {{"kind", "essay"}});
        agent.retire_arm("c1");
        sell_books(agent, 5, rng);
        LiveAgent copy = reloaded(agent);
        CHECK(copy.problem() == agent.problem());
        Rng same = rng;
        CHECK(sell_books(copy, 40, same) == sell_books(agent, 40, rng));
      }
    }
  }
}

TEST_CASE("a discount keeps a reward with a chance that falls as its weight would") {
  struct Counter final : Agent, LearnsLive {
    explicit Counter(std::vector<int>& counts) : held(&counts) {}
    Action act(const Observation& /*observation*/) override { return 0; }
    void observe(const Observation& /*x*/, const Action& /*arm*/, const Step& step) override {
      ++(*held)[static_cast<std::size_t>(step.reward)];
    }
    bool can_forget() const override { return true; }
    void forget(const Observation& /*x*/, const Action& /*arm*/, const Step& step) override {
      --(*held)[static_cast<std::size_t>(step.reward)];
    }
    std::vector<int>* held;
  };
  constexpr int memory = 4000;
  std::vector<int> held(10);
  const auto make = [&](const EnvSpec&, std::uint64_t) { return Counter(held); };
  LiveAgent agent({.arms = {"a"}}, make, {.discount = 1 - 1.0 / memory});
  for (int age = 9; age >= 0; --age) {
    for (int k = 0; k < memory; ++k) agent.learn(agent.decide().id, age);
  }
  for (const int age : {0, 1, 2})
    CHECK_NEAR(held[age] / static_cast<double>(memory), std::exp(-age) - std::exp(-age - 1), 0.07);
  CHECK_FAILS(LiveAgent({.arms = {"a"}}, {.window = 5, .discount = 0.9}), "give only one");
}

TEST_CASE("a text of 100,000 categories is one code, listed or hashed") {
  FeatureEncoding::Source listed{.name = "user"};
  for (int k = 0; k < 100'000; ++k) listed.categories.push_back(fmt::format("u{}", k));
  const FeatureEncoding hashed{{.name = "user", .buckets = 1 << 18}};
  CHECK(hashed.encode({{"user", "u7"}})[0] == 208'093);  // Saved agents depend on it.
  for (const FeatureEncoding& encoding : {FeatureEncoding{listed}, hashed}) {
    LiveAgent agent({.arms = {"even", "odd"}, .encoding = encoding, .binary_rewards = true});
    CHECK(agent.problem().encoding.size() == 1);
    Average paid;
    for (int k = 0; k < 4000; ++k) {
      if (k == 2000) agent = reloaded(agent);
      const Record context{{"user", listed.categories[99'950 + k % 50]}};
      // The caller's own encoding may have a feature for each category.
      const Decision decision =
          k % 499 == 0 ? agent.decide_encoded(encoding.encode(context)) : agent.decide(context);
      agent.learn(decision.id, decision.action == k % 2);
      if (k > 2000) paid.add(decision.action == k % 2);
    }
    CHECK(paid.mean() > 0.95);
  }
  CHECK_FAILS(make_live_agent({.arms = {"a"}, .encoding = hashed, .binary_rewards = true}, "ucb"),
              "shared_arms");
}

TEST_CASE("weights that have had no data take no room in a file") {
  FeatureEncoding::Source wide{.name = "x"};
  for (int k = 0; k < 500; ++k) wide.categories.push_back(std::to_string(k));
  for (const FeatureEncoding& encoding :
       {FeatureEncoding{wide}, FeatureEncoding{{.name = "x", .buckets = 50'000}}}) {
    BanditProblem problem{.encoding = encoding, .binary_rewards = encoding.size() > 1};
    for (int k = 0; k < 50; ++k) problem.add_arm(std::to_string(k));
    LiveAgent agent(problem);
    agent.learn(agent.decide({{"x", "7"}}).id, 1);
    CHECK(saved_bytes(agent).size() < 3'000'000);
  }
}

TEST_CASE("a batch is learned without the draws that a sampler would refuse") {
  LiveAgent agent =
      make_live_agent({.arms = {"a", "b"}, .encoding = {{.name = "x"}}, .binary_rewards = true},
                      "{type: lapsrl, sampler: {type: sarah_ld, schedule: theory}}");
  std::vector<Feedback> batch(200);
  for (Feedback& feedback : batch) feedback = {agent.decide({{"x", 5}}).id, 1};
  CHECK_NOTHROW(agent.learn(batch));
}

TEST_CASE("the work of a log is done when it is learned") {
  DecisionLog log{
      .problem = {.arms = {"a", "b"}, .encoding = {{.name = "x"}}, .binary_rewards = true},
      .contexts = Matrix(20'000, 1)};
  Rng rng(1);
  rng.fill_normal(log.contexts);
  for (Index row = 0; row < log.contexts.rows(); ++row) {
    log.actions.push_back(row % 2);
    log.rewards.push_back(rng.uniform() < 0.3 ? 1 : 0);
  }
  for (const char* config : {"lapsrl", "{type: lapsrl, init: cold}"}) {
    LiveAgent agent = make_live_agent(log.problem, config);
    agent.learn(log);
    const auto before = agent.sampler_report().observation_gradients;
    agent.decide({{"x", 0}});
    CHECK(agent.sampler_report().observation_gradients - before < log.rows() / 2);
  }
}

TEST_CASE("a stored catalogue opens whole") {
  LiveAgent agent = load_live_agent(source_path("tests/data/agents_v1/catalogue.agent"));
  CHECK(agent.active_arms() == std::vector<std::string>{"c1", "e1", "e2"});
  CHECK(agent.learned() == 150);
  CHECK(agent.pending() == std::vector<DecisionId>{151});
  agent.learn(151, 10);
  // Essays paid 20 and comics 10.
  CHECK(agent.decide_among(shelf_of({"c1", "e1"}), {{"user", "u1"}}).arm == "e1");
}
