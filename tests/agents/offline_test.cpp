#include <array>
#include <numeric>

#include <fmt/format.h>

#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/offline.hpp>
#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/agents/ucb.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// For each of two equally likely contexts, a number for each of three arms.
using Grid = std::array<std::array<double, 3>, 2>;

constexpr Grid means = {{{0.2, 0.5, 0.3}, {0.4, 0.1, 0.8}}};
constexpr Grid uniform = {{{1.0 / 3, 1.0 / 3, 1.0 / 3}, {1.0 / 3, 1.0 / 3, 1.0 / 3}}};
/// Seldom takes the best arm of the second context, so unweighted matches would mislead.
constexpr Grid skewed = {{{0.2, 0.7, 0.1}, {0.6, 0.3, 0.1}}};
constexpr double best_value = 0.65;

/// Rewards are 0 or 1, or else have Gaussian noise of 1.
DecisionLog make_log(const Grid& logger, Index rows, std::uint64_t seed, bool binary = true) {
  DecisionLog log{.problem = {{"a", "b", "c"}, {{"x"}}, binary}, .contexts = Matrix(rows, 1)};
  if (!binary) log.problem.noise_std = 1;
  Rng rng(seed);
  for (Index row = 0; row < rows; ++row) {
    const Index x = rng.index(2);
    const Index arm = rng.categorical(logger[x]);
    log.contexts(row, 0) = static_cast<double>(x);
    log.actions.push_back(arm);
    log.rewards.push_back(binary ? static_cast<double>(rng.uniform() < means[x][arm])
                                 : means[x][arm] + rng.normal());
    log.propensities.push_back(logger[x][arm]);
  }
  return log;
}

auto best_policy() {
  return ScriptedAgent([](const Observation& x) { return Action(x[0] == 0 ? 1 : 2); });
}

/// LinUCB, with the true value of its policy at the start of each episode.
struct WatchedUcb final : Agent {
  explicit WatchedUcb(const DecisionLog& log, std::uint64_t seed)
      : ucb(log.problem.spec(), {.seed = seed}) {}

  void begin_episode() override {
    if (std::exchange(changed, false)) {
      latest = 0;
      for (const Index x : {0, 1}) {
        const Vector& bounds = ucb.bounds(x);
        RunningMean of_best;
        for (const Index arm : {0, 1, 2}) {
          if (bounds[arm] == bounds.maxCoeff()) of_best.add(means[x][arm]);
        }
        latest += of_best.mean() / 2;
      }
    }
    value.add(latest);
  }
  Action act(const Observation& x) override { return ucb.act(x); }
  void observe(const Observation& x, const Action& action, const Step& step) override {
    ucb.observe(x, action, step);
    changed = true;
    ++observed;
  }

  Ucb ucb;
  bool changed = true;
  double latest = 0;
  Average value;
  Index observed = 0;
};

std::string all_warnings(const OfflineResult& result) {
  std::string text;
  for (const std::string& warning : result.warnings) text += warning;
  return text;
}

/// Four arms with no contexts, of which the better are the less often logged.
using Shares = std::array<double, 4>;
constexpr Shares rare_logger = {0.8, 0.15, 0.04, 0.01};
constexpr Shares rare_rates = {0.01, 0.015, 0.02, 0.03};

/// Each row pays with its arm's rate: 1, or with a `spread` a lognormal amount of mean 1.
DecisionLog rare_log(const Shares& policy, Index rows, std::uint64_t seed, double spread = 0) {
  DecisionLog log{.problem = {.arms = {"a", "b", "c", "d"}, .binary_rewards = spread == 0},
                  .contexts = Matrix(rows, 0)};
  log.policies.emplace_back("new", Eigen::RowVector4d(policy.data()).replicate(rows, 1));
  Rng rng(seed);
  for (Index row = 0; row < rows; ++row) {
    const Index arm = rng.categorical(rare_logger);
    const bool pays = rng.uniform() < rare_rates[arm];
    log.actions.push_back(arm);
    log.rewards.push_back(pays ? std::exp(spread * rng.normal() - spread * spread / 2) : 0);
    log.propensities.push_back(rare_logger[arm]);
  }
  return log;
}

double rare_value(const Shares& policy) {
  return std::inner_product(policy.begin(), policy.end(), rare_rates.begin(), 0.0);
}

/// How often each of the six intervals held its true value.
struct Coverage {
  void add(const OfflineResult& result, double truth, double logged) {
    const std::array<std::pair<Estimate, double>, 6> pairs = {{{result.replay.value(), truth},
                                                               {*result.ipw, truth},
                                                               {*result.doubly_robust, truth},
                                                               {*result.self_normalized, truth},
                                                               {*result.advantage, truth - logged},
                                                               {result.logged, logged}}};
    for (std::size_t k = 0; k < pairs.size(); ++k)
      shares[k].add(pairs[k].first.interval.value().contains(pairs[k].second) ? 1 : 0);
  }

  std::string text() const {
    std::string line;
    for (const Average& share : shares) line += fmt::format(" {:.3f}", share.mean());
    return line;
  }

  std::array<Average, 6> shares;
};

/// In the order of `key(row)`.
DecisionLog sorted_log(const DecisionLog& log, auto key) {
  std::vector<Index> rows(log.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, key);
  DecisionLog sorted{.problem = log.problem, .contexts = log.contexts(rows, Eigen::indexing::all)};
  for (const Index row : rows) {
    sorted.actions.push_back(log.actions[row]);
    sorted.rewards.push_back(log.rewards[row]);
    sorted.propensities.push_back(log.propensities[row]);
  }
  return sorted;
}

}  // namespace

TEST_CASE("the offline estimators follow their formulas") {
  const DecisionLog log{.problem = {.arms = {"a", "b"}},
                        .contexts = Matrix(4, 0),
                        .actions = {0, 1, 0, 1},
                        .rewards = {1, 5, 3, 7},
                        .propensities = {0.5, 0.5, 0.25, 0.75}};
  auto agent = always(0);
  const OfflineResult result = evaluate_offline(agent, log, {.propensity_floor = 0.5});
  CHECK(result.matches == 2);
  CHECK(result.logged.value == 4);
  CHECK(result.replay->value == 2);
  CHECK(result.ipw->value == 14.0 / 4);
  CHECK_NEAR(result.self_normalized->value, 14.0 / 6, 1e-15);
  CHECK_NEAR(result.advantage->value, 14.0 / 6 - 4, 1e-15);
  CHECK_NEAR(result.effective_sample_size, 36.0 / 20, 1e-15);
  CHECK(result.mean_weight == 1.5);
  CHECK_CONTAINS(all_warnings(result), "only 2 rows");
  CHECK_CONTAINS(all_warnings(result), "1 of its matches have a propensity under the floor");
}

TEST_CASE("offline intervals cover the truth in 95% of logs") {
  constexpr Index logs = 1000;
  struct Setting {
    const Grid& logger;
    bool binary;
    bool learns;
  };
  for (const auto& [logger, binary, learns] :
       {Setting{uniform, true, false}, Setting{skewed, true, false}, Setting{skewed, false, false},
        Setting{uniform, true, true}, Setting{skewed, false, true}}) {
    const double logged_value = &logger == &uniform ? 2.3 / 6 : 0.385;
    Coverage covered;
    Average ipw_error;
    for (std::uint64_t seed = 0; seed < logs; ++seed) {
      const DecisionLog log = make_log(logger, 1000, seed, binary);
      auto fixed = best_policy();
      WatchedUcb learner(log, seed);
      const OfflineResult result =
          evaluate_offline(learns ? static_cast<Agent&>(learner) : fixed, log, {.seed = seed});
      const double truth = learns ? learner.value.mean() : best_value;
      covered.add(result, truth, logged_value);
      ipw_error.add(result.ipw->value - truth);
    }
    const std::string line =
        fmt::format("{}, {}, {}:", &logger == &uniform ? "uniform" : "skewed",
                    binary ? "binary" : "Gaussian", learns ? "LinUCB" : "fixed");
    MESSAGE(line, covered.text());
    CHECK_MEAN(ipw_error, 0);
    for (const Average& share : covered.shares) {
      CHECK_NEAR(share.mean(), 0.95, 4 * std::sqrt(0.95 * 0.05 / logs));
    }
  }
}

TEST_CASE("offline intervals cover rare clicks and heavy-tailed revenue, and are not too wide") {
  constexpr Index logs = 400;
  constexpr Index rows = 5000;
  for (const double spread : {0.0, 1.0}) {
    for (const Shares& policy : {Shares{0.25, 0.25, 0.25, 0.25}, Shares{0, 0, 1, 0}}) {
      Coverage covered;
      Average width;
      Index warned = 0;
      for (std::uint64_t seed = 0; seed < logs; ++seed) {
        const OfflineResult result =
            evaluate_policy(rare_log(policy, rows, seed, spread), 0, {.seed = seed});
        covered.add(result, rare_value(policy), rare_value(rare_logger));
        width.add(result.self_normalized->interval->high - result.self_normalized->interval->low);
        warned += result.warnings.empty() ? 0 : 1;
      }
      double variance = -square(rare_value(policy));
      for (const std::size_t arm : {0, 1, 2, 3})
        variance +=
            square(policy[arm]) / rare_logger[arm] * rare_rates[arm] * std::exp(square(spread));
      // Beside the interval that the true variance would give.
      const double relative_width = width.mean() / (2 * 1.96 * std::sqrt(variance / rows));
      MESSAGE(fmt::format("{}, {}:{}, width {:.2f}", spread == 0 ? "clicks" : "revenue",
                          policy[0] > 0 ? "random" : "one arm", covered.text(), relative_width));
      // With a few events, coverage moves in steps: Wilson's for replay here is 93%.
      constexpr double least = 0.93;
      for (const Average& share : covered.shares)
        CHECK(share.mean() > least - 4 * std::sqrt(least * (1 - least) / logs));
      CHECK(relative_width < 2);
      CHECK(warned < logs / 100);
    }
  }
}

TEST_CASE("offline intervals follow the rewards' unit and sign") {
  DecisionLog log = rare_log({0.25, 0.25, 0.25, 0.25}, 3000, 1, 1);
  const Interval plain = evaluate_policy(log, 0).self_normalized->interval.value();
  constexpr double unit = -1e90;
  for (double& reward : log.rewards) reward = unit * (reward + 5);
  const Interval mirrored = evaluate_policy(log, 0).self_normalized->interval.value();
  CHECK_NEAR(mirrored.high / unit - 5, plain.low, 1e-9);
  CHECK_NEAR(mirrored.low / unit - 5, plain.high, 1e-9);
}

TEST_CASE("an agent whose probabilities are known is scored on every row") {
  const DecisionLog log = rare_log({0.25, 0.25, 0.25, 0.25}, 5000, 1);
  RandomAgent random(log.problem.spec());
  const OfflineResult own = evaluate_offline(random, log);
  CHECK(own.ipw->value == evaluate_policy(log, 0).ipw->value);
  CHECK(own.matches == log.rows());
  CHECK(own.warnings.empty());

  // Only the second arm pays, so that is the greedy one.
  DecisionLog plain = rare_log({0.1, 0.7, 0.1, 0.1}, 5000, 1);
  for (Index row = 0; row < plain.rows(); ++row) plain.rewards[row] = plain.actions[row] == 1;
  EpsilonGreedy greedy(BernoulliArms(plain.problem.spec()), Greedy(),
                       {.epsilon = 0.4, .warmup_episodes = 0});
  const OfflineOptions trained{.learn = false, .train_share = 0.5};
  const OfflineResult found = evaluate_offline(greedy, plain, trained);
  const OfflineResult expected = evaluate_policy(plain, 0, trained);
  CHECK_NEAR(found.ipw->value, expected.ipw->value, 1e-12);
  CHECK_NEAR(found.effective_sample_size, expected.effective_sample_size, 1e-9);
}

TEST_CASE("the doubly robust estimate is unbiased where it samples many unlikely arms") {
  constexpr Index arms = 50;
  DecisionLog log{.contexts = Matrix(5000, 0)};
  for (Index arm = 0; arm < arms; ++arm) log.problem.arms.push_back(std::to_string(arm));
  Rng rng(1);
  for (Index row = 0; row < log.contexts.rows(); ++row) {
    log.actions.push_back(rng.index(arms));
    log.rewards.push_back(1e6 + static_cast<double>(log.actions.back()));
  }
  RandomAgent random(log.problem.spec());
  const double error_without_regression = arms / std::sqrt(12.0 * 5000);
  CHECK_NEAR(evaluate_offline(random, log).doubly_robust->value, 1e6 + (arms - 1) / 2.0,
             2 * error_without_regression);
}

TEST_CASE("a sorted log is played in a random order, and the warning names the order") {
  for (const bool binary : {true, false}) {
    const DecisionLog log = make_log(uniform, 6000, 1, binary);
    const auto action = [&](Index row) { return log.actions[row]; };
    const auto reward = [&](Index row) { return -log.rewards[row]; };
    const auto both = [&](Index row) { return std::pair(action(row), reward(row)); };
    const auto daily = [&](Index row) { return std::pair(row / 100, action(row)); };
    for (const auto& [sorted, keys] : {std::pair(sorted_log(log, both), "by action and reward,"),
                                       {sorted_log(log, action), "by action,"},
                                       {sorted_log(log, reward), "by reward,"},
                                       {sorted_log(log, daily), "by action,"}}) {
      WatchedUcb learner(sorted, 1);
      const OfflineResult result = evaluate_offline(learner, sorted);
      REQUIRE(result.warnings.size() == 1);
      CHECK_CONTAINS(result.warnings[0], keys);
      const double error = (binary ? 0.5 : 1.1) / std::sqrt(result.effective_sample_size);
      CHECK_NEAR(result.self_normalized->value, learner.value.mean(), 4 * error);
      CHECK_NEAR(result.doubly_robust->value, learner.value.mean(), 4 * error);
    }
  }
}

TEST_CASE("a log that is sorted by propensity is named too, unless its policy was uniform") {
  DecisionLog log = make_log({{{0.8, 0.1, 0.1}, {0.1, 0.1, 0.8}}}, 3000, 1);
  log = sorted_log(log, [&](Index row) { return log.propensities[row]; });
  auto agent = best_policy();
  const OfflineResult result = evaluate_offline(agent, log, {.train_share = 0.5});
  CHECK_CONTAINS(all_warnings(result), "by propensity");
  CHECK_NEAR(result.self_normalized->value, best_value,
             4 * 0.5 / std::sqrt(result.effective_sample_size));
  std::ranges::replace(log.propensities, 0.8, 0.5);
  CHECK(all_warnings(evaluate_offline(agent, log)).find("sorted") == std::string::npos);
}

TEST_CASE("the log of a policy that learns, under rewards that drift, is not taken for sorted") {
  DecisionLog log{.problem = {.arms = {"a", "b"}}, .contexts = Matrix(4000, 0)};
  Rng rng(1);
  for (Index row = 0; row < log.contexts.rows(); ++row) {
    const Index favourite = row / 1000 % 2;
    const bool explores = rng.uniform() < 0.05;
    log.actions.push_back(explores ? 1 - favourite : favourite);
    log.propensities.push_back(explores ? 0.05 : 0.95);
    log.rewards.push_back(static_cast<double>(row) / 2000 + rng.normal());
  }
  RandomAgent random(log.problem.spec());
  CHECK(all_warnings(evaluate_offline(random, log)).find("sorted") == std::string::npos);
}

TEST_CASE("a policy of chances is evaluated without bias, and a regression lessens the noise") {
  constexpr Grid policy = {{{0.1, 0.6, 0.3}, {0.2, 0, 0.8}}};
  constexpr double value = 100 + (0.41 + 0.72) / 2;
  Average ipw, robust, replay;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    DecisionLog log = make_log(skewed, 1000, seed, false);
    Matrix& chances = log.policies.emplace_back("mixed", Matrix(log.rows(), 3)).chances;
    for (Index row = 0; row < log.rows(); ++row) {
      log.rewards[row] += 100;
      for (const Index arm : {0, 1, 2}) chances(row, arm) = policy[log.contexts(row, 0) == 1][arm];
    }
    const OfflineResult result = evaluate_policy(log, 0, {.seed = seed});
    ipw.add(result.ipw->value);
    robust.add(result.doubly_robust->value);
    replay.add(result.replay->value);
    REQUIRE(all_warnings(result).find("floor,") == std::string::npos);
  }
  for (const Average& estimate : {ipw, robust, replay}) CHECK_MEAN(estimate, value);
  CHECK(robust.standard_error() < ipw.standard_error() / 20);
}

TEST_CASE("the doubly robust interval allows for rare rewards that no match had") {
  DecisionLog log = make_log(uniform, 3000, 1);
  for (Index row = 0; row < log.rows(); ++row)
    log.rewards[row] = log.actions[row] > 0 && row % 400 == 0;
  auto agent = always(0);
  const OfflineResult result = evaluate_offline(agent, log);
  REQUIRE(result.logged.value > 0);
  CHECK(result.doubly_robust->interval->contains(result.logged.value));
}

TEST_CASE("replay on a skewed log earns what the agent earns online") {
  constexpr Index steps = 60;
  Average replayed;
  Average online;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const DecisionLog log = make_log(skewed, 10 * steps, seed);
    Ucb offline_agent(log.problem.spec(), {.seed = seed});
    const OfflineResult result = evaluate_offline(offline_agent, log, {.seed = seed});
    replayed.add(result.replay->value);

    Ucb agent(log.problem.spec(), {.seed = seed});
    Rng rng(derive_seed(seed, 0, "online"));
    Average rewards;
    for (Index step = 0; step < result.replayed; ++step) {
      const Index x = rng.index(2);
      const Action arm = agent.act(x);
      const double reward = rng.uniform() < means[x][arm.index()] ? 1 : 0;
      agent.observe(x, arm, {.observation = x, .reward = reward});
      rewards.add(reward);
    }
    online.add(rewards.mean());
  }
  CHECK_NEAR(replayed.mean(), online.mean(),
             4 * std::hypot(replayed.standard_error(), online.standard_error()));
}

TEST_CASE("an agent is taught the training rows, and then the kept rows only if it learns") {
  const DecisionLog log = make_log(skewed, 10'000, 1);
  WatchedUcb fixed(log, 1);
  const OfflineResult held = evaluate_offline(fixed, log, {.learn = false, .train_share = 0.3});
  CHECK(fixed.observed == 3000);
  CHECK(held.rows == 7000);
  CHECK(held.warnings.empty());
  CHECK_NEAR(held.replayed, 700, 4 * std::sqrt(7000 * 0.1 * 0.9));
  WatchedUcb learner(log, 1);
  const Index replayed = evaluate_offline(learner, log, {.train_share = 0.3}).replayed;
  CHECK(learner.observed == 3000 + replayed);
}

TEST_CASE("poor overlap and wrong propensities draw warnings") {
  const auto warnings = [](const DecisionLog& log) {
    auto agent = best_policy();
    return all_warnings(evaluate_offline(agent, log));
  };
  CHECK_CONTAINS(warnings(make_log({{{0.2, 0.7, 0.1}, {0.6, 0.4, 0}}}, 5000, 1)),
                 "it chooses 'c' where the log rarely or never does");
  const DecisionLog rare = make_log({{{0.2, 0.7, 0.1}, {0.6, 0.395, 0.005}}}, 5000, 1);
  CHECK_CONTAINS(warnings(rare), "poor overlap");
  CHECK_CONTAINS(warnings(rare), "replay kept only");
  DecisionLog wrong = make_log(skewed, 5000, 1);
  for (double& propensity : wrong.propensities) propensity /= 2;
  CHECK_CONTAINS(warnings(wrong), "biased: the propensities are wrong");

  auto stubborn = always(2);
  const OfflineResult none =
      evaluate_offline(stubborn, make_log({{{0.5, 0.5, 0}, {0.5, 0.5, 0}}}, 100, 1));
  CHECK_FALSE((none.replay || none.ipw || none.self_normalized || none.advantage));
  CHECK_CONTAINS(all_warnings(none), "never chose the logged action, and mostly chose 'c'");
}

TEST_CASE("rewards that are all alike give no interval of zero width") {
  auto agent = best_policy();
  DecisionLog log = make_log(skewed, 1000, 1);
  std::ranges::fill(log.rewards, 0);
  const OfflineResult zeros = evaluate_offline(agent, log);
  CHECK(zeros.replay->interval->high > 0.01);
  CHECK(zeros.self_normalized->interval->high > 0.01);
  CHECK(zeros.ipw->interval->high > 0.01);
  CHECK(zeros.advantage->interval->low < 0);
  CHECK(zeros.advantage->interval->high > 0.01);

  log.problem.binary_rewards = false;
  std::ranges::fill(log.rewards, 0.3);
  const OfflineResult flat = evaluate_offline(agent, log);
  CHECK(flat.self_normalized->value == 0.3);
  CHECK_FALSE((flat.replay->interval || flat.self_normalized->interval || flat.logged.interval));
}

TEST_CASE("a log without propensities must be uniform") {
  auto agent = best_policy();
  DecisionLog log = make_log(uniform, 1000, 1);
  const OfflineResult stated = evaluate_offline(agent, log);
  log.propensities.clear();
  const OfflineResult assumed = evaluate_offline(agent, log);
  CHECK(assumed.ipw->value == stated.ipw->value);
  CHECK(assumed.replayed == assumed.matches);
  CHECK_FAILS(evaluate_offline(agent, log, {.propensity_floor = 0.5}), "has no effect");
  CHECK_FAILS(evaluate_offline(agent, log, {.train_share = 1}), "none of the 1000 rows");
  auto wild = always(3);
  CHECK_FAILS(evaluate_offline(wild, log), "the agent's action");

  log = make_log(skewed, 1000, 1);
  log.propensities.clear();
  CHECK_FAILS(evaluate_offline(agent, log), "not chosen uniformly: 'c' has");
}
