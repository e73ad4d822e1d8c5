#include <filesystem>

#include <lapsrl/agents/offline.hpp>
#include <lapsrl/core/store/database.hpp>
#include <lapsrl/experiment/live.hpp>

#include "tests/support/live.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

BanditProblem stored_shop() {
  BanditProblem problem{
      .encoding = {{.name = "age", .optional = true}, {.name = "user", .buckets = 100}},
      .binary_rewards = true,
      .arm_encoding = {{.name = "kind", .categories = {"comic", "essay"}}},
      .pair_encoding = {{.name = "seen"}}};
  problem.add_arm("Maus", {{"kind", "comic"}});
  problem.add_arm("Walden", {{"kind", "essay"}});
  return problem;
}

/// A row of every kind, as in tests/data/stores_v1.
void write_history(const std::filesystem::path& path) {
  double now = 1000;
  LiveAgent agent(stored_shop(), {.store = path, .wait = 10, .clock = [&] { return now; }});
  const auto decide = [&](const char* arm, const char* event) {
    agent.decide_among({{arm, {{"seen", 0.5}}}}, {{"age", 30}, {"user", "u1"}}, {.event = event});
  };
  decide("Maus", "paid");
  agent.learn("paid", 1);
  decide("Walden", "silent");
  decide("Walden", "late");
  decide("Maus", "dropped");
  agent.discard("dropped");
  now += 20;
  agent.learn("late", 1);
  agent.add_arm("Bone", {{"kind", "comic"}});
  agent.retire_arm("Maus");
  agent.rank_among({{"Walden", {{"seen", 1}}}, {"Bone", {{"seen", 2}}}}, {{"user", "u2"}}, 2,
                   {.event = "página"});
  agent.learn("página", 1, 1);
}

void check_history(const std::filesystem::path& path) {
  const DecisionLog log = read_decision_log({.path = path});
  CHECK_EQ(log.problem.arms, std::vector<std::string>{"Maus", "Walden", "Bone"});
  CHECK_EQ(log.rewards, std::vector<double>{1, 0, 1, 1});
  CHECK_EQ(log.slots, std::vector<Index>{0, 0, 0, 1});
  CHECK_EQ(log.propensities, std::vector<double>(4, 1));
  const Index last = log.actions.at(3);
  CHECK_EQ(log.eligible, std::vector<std::vector<Index>>{{0}, {1}, {1}, {last}});
  CHECK_EQ(Vector(log.contexts.row(0)),
           stored_shop().encoding.encode({{"age", 30}, {"user", "u1"}}));
  CHECK_EQ(Vector(log.contexts.row(3)), stored_shop().encoding.encode({{"user", "u2"}}));
  CHECK_EQ(log.pair_features(0, 0), 0.5);
  CHECK_EQ(log.pair_features(3 * 3 + 2, 0), 2);
  CHECK_CONTAINS(log.warnings.at(0), "left out 1 of its 6 decisions, which still await a reward");

  LiveAgent agent(stored_shop(), {.store = path});
  CHECK_EQ(agent.learned(), 4);
  CHECK_EQ(agent.active_arms(), std::vector<std::string>{"Walden", "Bone"});
  const std::vector<Decision> slate = agent.rank({{"user", "u2"}}, 2, {.event = "página"});
  CHECK_EQ(slate.at(1).action, last);
  CHECK_EQ(agent.pending(), std::vector{slate[0].id});
  CHECK_FAILS(agent.learn("dropped", 1), "discarded");
  CHECK_FAILS(agent.learn("late", 0), "has the reward 1 already");
  agent.learn("silent", 1);
  CHECK_EQ(read_decision_log({.path = path}).rewards, std::vector<double>(4, 1));
}

}  // namespace

TEST_CASE("a store holds all that happened, and is one file once it is closed") {
  const ScratchFolder folder;
  write_history(folder.path() / "shop.db");
  check_history(folder.path() / "shop.db");
  CHECK_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_CASE("a store of format 1 opens whole") {
  const auto path = source_path("tests/data/stores_v1/shop.db");
  if (std::getenv("LAPSRL_WRITE_SAMPLES") != nullptr && !std::filesystem::exists(path))
    write_history(path);
  const ScratchFolder folder;
  check_history(folder.write("shop.db", read_bytes(path)));
}

TEST_CASE("workers learn each other's rewards, and believe what one that opens later does") {
  for (const BanditProblem& problem : default_model_problems()) {
    for (const std::optional<Index> window : {std::optional<Index>(), std::optional<Index>(40)}) {
      INFO("features ", problem.encoding.size(), ", binary ", problem.binary_rewards, ", window ",
           window.has_value());
      const ScratchFolder folder;
      const LiveAgentOptions options{.window = window, .store = folder.path() / "store.db"};
      std::array workers = {LiveAgent(problem, options), LiveAgent(problem, options)};
      for (int k = 0; k < 150; ++k) {
        const Decision decision = workers[k % 2].decide(mixed_context(k));
        workers[k % 3 % 2].learn(decision.id, k % 4 <= decision.action ? 1 : 0);
      }
      const std::vector<ArmBelief> expected = workers[0].beliefs(mixed_context(1));
      check_alike(workers[1].beliefs(mixed_context(1)), expected, 0);
      const LiveAgent later(problem, options);
      CHECK_EQ(later.learned(), 150);
      // Under a window it learns its scales from the last rewards alone.
      check_alike(later.beliefs(mixed_context(1)), expected, window ? 0.5 : 0);
    }
  }
}

TEST_CASE("workers share arms, slots and events, and choose by streams of their own") {
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  LiveAgent first(three_coins(), options);
  LiveAgent second = make_live_agent({.arms = {"d", "a"}, .binary_rewards = true}, "ucb", options);
  LiveAgent third(three_coins(), options);
  std::array<std::string, 2> choices;
  for (int k = 0; k < 40; ++k) {
    choices[0] += first.decide().arm;
    choices[1] += third.decide().arm;
  }
  CHECK_NE(choices[0], choices[1]);

  first.retire_arm("b");
  CHECK_EQ(second.add_arm("e"), 4);
  CHECK_FAILS(first.add_arm("e"), "twice");
  CHECK_EQ(third.active_arms(), std::vector<std::string>{"a", "c", "d", "e"});
  second.learn(first.pending().front(), 1);
  const std::vector<Decision> slate = first.rank({}, 3, {.event = "page"});
  CHECK_EQ(second.rank({}, 3, {.event = "page"}).at(2).id, slate[2].id);
  second.learn("page", 1, 2);
  third.learn("page", 1, 2);
  CHECK_EQ(second.learned(), 2);
  CHECK_EQ(read_decision_log({.path = *options.store}).eligible,
           std::vector<std::vector<Index>>{{0, 1, 2, 3}, [&] {
                                             std::vector<Index> left = {0, 2, 3, 4};
                                             for (const int slot : {0, 1})
                                               std::erase(left, slate[slot].action);
                                             return left;
                                           }()});
}

TEST_CASE("a store keeps a learned log, and a saved copy needs no store") {
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  LiveAgent(three_coins(), options)
      .learn(DecisionLog{three_coins(), Matrix(3, 0), {2, 2, 0}, {1, 1, 0}});
  LiveAgent agent(three_coins(), options);
  CHECK_NEAR(agent.beliefs()[2].mean, 0.75, 1e-12);
  CHECK_CONTAINS(read_decision_log({.path = *options.store}).warnings.at(0),
                 "learned from another log");
  agent.decide();
  CHECK_FAILS(agent.save(*options.store), "saving would replace");
  CHECK_FAILS(LiveAgent::load(*options.store), "the option `store`");
  agent.save(folder.path() / "agent");
  LiveAgent copy = LiveAgent::load(folder.path() / "agent");
  copy.learn(copy.decide().id, 1);
  CHECK(copy.pending().empty());
  CHECK_EQ(copy.learned(), 4);
  CHECK_EQ(agent.learned(), 3);
}

TEST_CASE("agents that see a wide text as a code and as one-hot share a store") {
  FeatureEncoding::Source city{.name = "city"};
  for (int k = 0; k < 40; ++k) city.categories.push_back(std::to_string(k));
  const BanditProblem problem{.arms = {"a", "b"}, .encoding = {city}, .binary_rewards = true};
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  std::array workers = {
      make_live_agent(problem, "{type: bayes_moss, model: logistic_arms}", options),
      LiveAgent(problem, options)};
  for (int k = 0; k < 400; ++k) {
    const int place = k / 2 % 2;
    const Decision decision = workers[k % 2].decide({{"city", 39 * place}});
    workers[k % 3 % 2].learn(decision.id, decision.action == place ? 1 : 0);
  }
  for (const LiveAgent& worker : workers) {
    for (const int place : {0, 1})
      CHECK_GT(worker.beliefs({{"city", 39 * place}})[place].mean, 0.9);
  }
}

TEST_CASE("a problem with more features and categories learns an old store's log") {
  const ScratchFolder folder;
  const auto path = folder.path() / "old.db";
  const BanditProblem old{.arms = {"a"},
                          .encoding = {{.name = "day", .categories = {"work", "rest"}},
                                       {.name = "unused"},
                                       {.name = "hour", .center = 12, .scale = 4}}};
  LiveAgent first(old, {.store = path});
  first.learn(first.decide({{"day", "rest"}, {"unused", 1}, {"hour", 6}}).id, 2);
  BanditProblem next{.arms = {"a"},
                     .encoding = {{.name = "hour", .scale = 2},
                                  {.name = "age", .optional = true},
                                  {.name = "day", .categories = {"rest", "feast", "work"}}}};
  CHECK_EQ(Vector(read_decision_log({.path = path}, next).contexts.row(0)),
           next.encoding.encode({{"day", "rest"}, {"hour", 6}}));
  LiveAgent second(next, {.store = folder.path() / "new.db"});
  second.learn(read_decision_log({.path = path}));
  CHECK_EQ(second.learned(), 1);
  next.encoding = {{.name = "age"}};
  CHECK_FAILS(LiveAgent(next).learn(read_decision_log({.path = path})),
              "no feature 'age', which is not optional");
  next.encoding = {{.name = "day", .categories = {"work"}}};
  CHECK_FAILS(read_decision_log({.path = path}, next), "'rest' is not a known category");
}

TEST_CASE("a worker that fails to open, or only looks, changes nothing for the others") {
  const ScratchFolder folder;
  const auto path = folder.path() / "store.db";
  LiveAgent agent(three_coins(), {.store = path});
  agent.rank({}, 2);
  CHECK_FAILS(
      (make_live_agent({.arms = {"typo"}, .binary_rewards = true}, "kl_ucb", {.store = path})),
      "in a slate");
  LiveAgent(three_coins(), {.store = path, .max_pending = 1}).beliefs();
  CHECK_EQ(agent.active_arms().size(), 3);
  CHECK_EQ(agent.pending().size(), 2);
  std::filesystem::remove(path);
  CHECK_FAILS(agent.decide(), "the store has been deleted or moved");
}

TEST_CASE("users' text stays text in a store") {
  using namespace std::string_literals;
  const std::vector texts = {"'); DROP TABLE decisions; --"s,
                             "?1"s,
                             "a\0b"s,
                             "a\0c"s,
                             "a"s,
                             "A"s,
                             "007"s,
                             "7"s,
                             "7.0"s,
                             "NULL"s,
                             "\xFF\xFE"s,
                             "%"s};
  const ScratchFolder folder;
  const BanditProblem problem{.arms = texts, .binary_rewards = true};
  const LiveAgentOptions options{.store = folder.path() / "file:it's?mode=memory"};
  for (int life = 0; life < 2; ++life) {
    LiveAgent agent(problem, options);
    CHECK_EQ(agent.active_arms(), texts);
    for (const std::string& text : texts) {
      CHECK_EQ(agent.decide_among({life == 0 ? text : "a"}, {}, {.event = text}).arm, text);
      agent.learn(text, 1);
    }
    CHECK_EQ(agent.learned(), texts.size());
  }
  CHECK(std::filesystem::exists(*options.store));
}

TEST_CASE("what is no store of this problem is refused, and left as it was") {
  const ScratchFolder folder;
  const auto refusal = [](const BanditProblem& problem, const std::filesystem::path& path) {
    const std::string before = read_bytes(path);
    const std::string message = error_of([&] { LiveAgent(problem, {.store = path}); });
    CHECK((read_bytes(path) == before));
    return message;
  };
  CHECK_CONTAINS(refusal(stored_shop(), folder.write("log.csv", "action,reward\na,1\n")),
                 "no store");
  detail::Database(folder.path() / "other.db", {.creates = true}).execute("CREATE TABLE t(x)");
  CHECK_CONTAINS(refusal(stored_shop(), folder.path() / "other.db"), "another program's");
  CHECK_FAILS((LiveAgent(stored_shop(), {.store = folder.path() / "no" / "a.db"})), "No such file");

  const auto path = folder.path() / "shop.db";
  write_history(path);
  BanditProblem other = stored_shop();
  other.encoding = {{.name = "age", .optional = true}, {.name = "user", .buckets = 101}};
  CHECK_CONTAINS(refusal(other, path), "its feature 'user' has other buckets");
  other = stored_shop();
  other.binary_rewards = false;
  CHECK_CONTAINS(refusal(other, path), "binary_rewards true");
  other = stored_shop();
  other.add_arm("Bone", {{"kind", "essay"}});
  CHECK_CONTAINS(refusal(other, path), "the arm 'Bone' with other features");
  CHECK_FAILS((read_decision_log({.path = path, .reward = "bought"})),
              "reward: has no effect on a store");
  CHECK_FAILS((LiveAgent(stored_shop(), {.timeout = 1})), "timeout: has no effect without a store");

  const std::string whole = read_bytes(path);
  for (const auto& [damage, reason] : {std::pair("PRAGMA user_version = 2", "of format 2"),
                                       {"DELETE FROM rewards WHERE number = 2", "damaged"},
                                       {"DELETE FROM arms WHERE action = 2", "damaged"},
                                       {"UPDATE decisions SET context = x'00'", "damaged"},
                                       {"UPDATE decisions SET action = 9", "damaged"},
                                       {"DROP TABLE discards", "damaged"}}) {
    INFO(std::string(damage));
    detail::Database(folder.write("shop.db", whole), {}).execute(damage);
    CHECK_FAILS((LiveAgent(stored_shop(), {.store = path})), reason);
    CHECK_FAILS(read_decision_log({.path = path}), reason);
  }
}

TEST_CASE("a decision with an impossible number is refused when it is read") {
  for (const char* damage :
       {"UPDATE decisions SET propensity = 2", "UPDATE decisions SET propensity = 0",
        "UPDATE decisions SET slots = 0", "UPDATE rewards SET number = 1 << 63 WHERE number = 1"}) {
    INFO(std::string(damage));
    const ScratchFolder folder;
    const auto path = folder.path() / "shop.db";
    write_history(path);
    LiveAgent agent(stored_shop(), {.store = path});
    detail::Database(path, {}).execute(damage);
    CHECK_FAILS(agent.decide({{"user", "u1"}}, {.event = "paid"}), "the store is damaged");
    CHECK_FAILS(read_decision_log({.path = path}), "the store is damaged");
  }
}
