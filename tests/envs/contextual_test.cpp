#include <set>

#include <fmt/format.h>

#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/dataset_bandit.hpp>
#include <lapsrl/envs/linear_bandit.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/runner.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"
#include "tests/support/program.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Rows 3 and 4 have equal features and different classes, and the last row is incomplete.
constexpr std::string_view pets =
    "size,coat,kind\n1,fur,cat\n2,fur,dog\n3,none,fish\n4,fur,cat\n4,fur,dog\n5,,dog\n";

DataOptions pets_in(const ScratchFolder& folder) {
  return {.path = folder.write("pets.csv", pets), .target = "kind", .missing = Missing::drop};
}

}  // namespace

TEST_CASE("a linear bandit pays the weights times the context, plus the intercept") {
  const Matrix weights{{1, -2, 0.5}, {0, 0, -1}};
  LinearBandit linear({.weights = weights, .noise_std = 0.5});
  LinearBandit logistic({.weights = weights, .rewards = RewardLink::logistic});
  CHECK(linear.spec().contextual);
  CHECK_FALSE(linear.spec().prior);
  CHECK(logistic.spec().binary_rewards);
  Average square_of_context, noise, square_of_noise, surprise;
  for (int episode = 0; episode < 20'000; ++episode) {
    const Observation x = linear.reset();
    logistic.reset();
    const double score = x[0] - 2 * x[1] + 0.5;
    const Step step = linear.step(0);
    REQUIRE((step.truncated && step.observation == x));
    REQUIRE(std::abs(linear.ground_truth()->gap(x, 0, 0) - std::max(0.0, -1 - score)) < 1e-12);
    square_of_context.add(square(x[1]));
    noise.add(step.reward - score);
    square_of_noise.add(square(step.reward - score));
    surprise.add((logistic.step(0).reward - sigmoid(score)) * score);
  }
  CHECK_MEAN(square_of_context, 1);
  CHECK_MEAN(noise, 0);
  CHECK_MEAN(square_of_noise, 0.25);
  CHECK_MEAN(surprise, 0);
}

TEST_CASE("a linear bandit draws its weights from the prior that it publishes") {
  LinearBandit env({.arms = 1, .features = 2, .prior = Gaussian({.mean = 1, .std = 2})});
  CHECK((*env.spec().prior)->scale() == 2);
  CHECK(env.ground_truth()->drawn_from_prior());
  Average squares;
  for (std::uint64_t seed = 0; seed < 4000; ++seed) {
    env.reset(seed);
    squares.add(square(env.ground_truth()->optimal_value({1.0, 1.0}) - 3));
  }
  CHECK_MEAN(squares, 12);
}

TEST_CASE("a linear bandit refuses options that contradict each other") {
  const Matrix weights{{1, 0}, {0, 1}};
  CHECK_FAILS(LinearBandit({.arms = 3, .weights = weights}), "has 2 rows");
  CHECK_FAILS(LinearBandit({.features = 2, .weights = weights}), "has 1 and an intercept");
  CHECK_FAILS(LinearBandit({.weights = weights, .prior = Gaussian()}), "prior: is not used");
  CHECK_FAILS(LinearBandit({.weights = Matrix::Ones(2, 1)}), "then an intercept");
  CHECK_FAILS(LinearBandit({.rewards = RewardLink::logistic, .noise_std = 1}), "no effect");
  CHECK_FAILS(LinearBandit({.arms = 100'000, .features = 1000}), "at most");
}

TEST_CASE("a dataset bandit shows each row once, in a uniformly random order") {
  const ScratchFolder folder;
  DatasetBandit env({.data = pets_in(folder), .standardize = false});
  CHECK(env.problem().arms == std::vector<std::string>{"cat", "dog", "fish"});
  CHECK((env.spec().contextual && env.spec().binary_rewards));
  Average third_is_fish;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    std::multiset<double> sizes;
    double cats = 0;
    for (int episode = 0; episode < 5; ++episode) {
      const Observation x = episode == 0 ? env.reset(seed) : env.reset();
      sizes.insert(x[0]);
      cats += env.step(0).reward;
      if (episode == 2) third_is_fish.add(x[2]);
    }
    REQUIRE(sizes == std::multiset<double>{1, 2, 3, 4, 4});
    REQUIRE(cats == 2);
  }
  CHECK_MEAN(third_is_fish, 0.2);
  CHECK_FAILS(env.reset(), "has 5 rows, too few for 6 episodes");
}

TEST_CASE("the oracle tells rows with equal features apart, and a wrong class costs 1") {
  const ScratchFolder folder;
  DatasetBandit env({.data = pets_in(folder), .with_replacement = true});
  Oracle oracle(env.spec(), *env.ground_truth(), Greedy());
  auto fish = always(2);
  const Vector fish_features = env.problem().encoding.encode({{"size", 3}, {"coat", "none"}});
  Average regret;
  for (int episode = 0; episode < 1000; ++episode) {
    REQUIRE(play(env, oracle).total_reward == 1);
    const Played played = play(env, fish);
    REQUIRE((played.regret == 0) == (played.last.observation == fish_features));
    regret.add(played.regret);
  }
  CHECK_MEAN(regret, 0.8);
}

TEST_CASE("an experiment reads its file once, and refuses more episodes than rows") {
  const ScratchFolder folder;
  const DataOptions data = pets_in(folder);
  const ConfigNode config = parse_yaml(
      "{episodes: 5, agents: [random], env: {type: dataset_bandit, data: {path: pets.csv, target: "
      "kind, missing: drop}}}",
      folder.path() / "config.yaml");
  LoadedExperiment loaded = load_experiment(config);
  CHECK_CONTAINS(loaded.warnings.at(0), "dropped 1 of 6 rows");
  std::filesystem::remove(data.path);
  CHECK(run_experiment(loaded.experiment).agents[0].failures.empty());
  loaded.experiment.options.episodes = 6;
  CHECK_FAILS(run_experiment(loaded.experiment), "with_replacement");
  CHECK_FAILS(DatasetBandit({.data = {folder.write("y.csv", "y\na\nb\n"), "y"}}), "no context");
}

TEST_CASE("a results folder notices a changed data file, and its config runs again") {
  const ScratchFolder folder;
  pets_in(folder);
  const auto config = folder.write("pets.yaml",
                                   "episodes: 5\nagents: [random]\nenv: {type: dataset_bandit, "
                                   "data: {path: pets.csv, target: kind, missing: drop}}\n");
  const auto out = folder.path() / "out";
  const Exit refused = Program({"run", config, "--out", out, "--set", "episodes=6"}).wait();
  CHECK(refused.status == 2);
  CHECK_CONTAINS(refused.err, "with_replacement: true");
  CHECK_FALSE(std::filesystem::exists(out));

  const Exit first = Program({"run", config, "--out", out}).wait();
  CHECK(first.status == 0);
  CHECK_CONTAINS(first.err, "dropped 1 of 6 rows");
  const auto again = folder.path() / "again";
  CHECK(Program({"run", out / "config.yaml", "--out", again}).wait().status == 0);
  CHECK(read_bytes(again / "curves.csv") == read_bytes(out / "curves.csv"));

  folder.write("pets.csv", fmt::format("{}6,fur,dog\n", pets));
  const Exit resumed = Program({"run", config, "--out", out}).wait();
  CHECK(resumed.status == 2);
  CHECK_CONTAINS(resumed.err, "pets.csv");
}
