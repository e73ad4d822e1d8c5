#include <deque>

#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/models/neural_arms.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/gradient_check.hpp>

#include "tests/support/average.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Its features are said to be standardised, so no model scales them.
EnvSpec bandit(Index features, Index arms, bool binary = true) {
  return {.observation_space = features > 0 ? Space::unbounded(features) : Space(),
          .action_space = Space::discrete(arms),
          .binary_rewards = binary,
          .contextual = features > 0,
          .columns = std::vector(features, ContextColumn{.is_centered = true, .is_scaled = true})};
}

struct Pull {
  Observation context;
  Index arm;
  double reward;

  Step step() const { return {.observation = context, .reward = reward, .truncated = true}; }
  void teach(Model& model) const { model.observe(context, arm, step()); }
};

Pull random_pull(const EnvSpec& spec, Rng& rng) {
  return {spec.observation_space.sample(rng), rng.index(spec.action_space.count()),
          static_cast<double>(rng.index(2))};
}

Vector gradient_at(const Potential& potential, const Vector& x) {
  SamplerReport cost;
  return Target(potential, cost).at(x).gradient;
}

/// Calls `test` with a function that makes each model that can forget, for a number of arms.
/// Nothing is left for them to learn but their parameters.
void for_each_model(auto test) {
  test([](Index arms) {
    return GaussianArms(bandit(0, arms), {.noise_std = 0.5, .prior = Gaussian()});
  });
  test([](Index arms) { return BernoulliArms(bandit(0, arms)); });
  test([](Index arms) {
    return LinearArms(bandit(3, arms), {.noise_std = 0.5, .prior = Gaussian()});
  });
  test([](Index arms) {
    return LinearArms(bandit(3, arms), {.noise_std = 0.5, .prior = StudentT()});
  });
  test([](Index arms) { return LogisticArms(bandit(3, arms)); });
  test([](Index arms) { return NeuralArms(bandit(3, arms), {.hidden = {4}, .noise_std = 0.5}); });
}

void check_same_posterior(const Model& found, const Model& expected, Rng& rng) {
  REQUIRE_EQ(found.blocks(), expected.blocks());
  for (Index i = 0; i < found.blocks(); ++i) {
    Vector x(found.block(i).dimension());
    rng.fill_normal(x);
    CHECK_EQ(found.block(i).size(), expected.block(i).size());
    CHECK_LT((gradient_at(found.block(i), x) - gradient_at(expected.block(i), x)).norm(), 1e-9);
  }
  if (!found.has_exact_posterior()) return;
  Vector first(found.dimension());
  Vector second = first;
  Rng twin = rng;
  found.draw_exact(rng, first);
  expected.draw_exact(twin, second);
  CHECK_LT((first - second).norm(), 1e-9);
}

/// The regret of the last half of `episodes`, where arm 0 pays `rule(context)` and arm 1 pays 0.
double late_regret(Agent& agent, int episodes, auto rule) {
  Rng rng(9);
  double regret = 0;
  for (int episode = 0; episode < episodes; ++episode) {
    const Observation context{rng.normal(), rng.normal()};
    agent.begin_episode();
    const Action action = agent.act(context);
    const double mean = action.index() == 0 ? rule(context) : 0;
    if (2 * episode >= episodes) regret += std::max(rule(context), 0.0) - mean;
    agent.observe(context, action, {context, mean + 0.2 * rng.normal()});
  }
  return 2 * regret / episodes;
}

}  // namespace

TEST_CASE("linear_arms has the posterior of ridge regression, arm by arm") {
  LinearArms model(bandit(1, 2, false), {.noise_std = 0.5, .prior = Gaussian({.std = 2})});
  Pull{{1.0}, 1, 3}.teach(model);
  Pull{{-1.0}, 1, 1}.teach(model);
  // X'X / 0.25 + I / 4 is 8.25 I, and X'y / 0.25 is (8, 16).
  Vector mean(4);
  model.point_estimate(mean);
  CHECK_LT((mean - Vector{{0, 0, 8 / 8.25, 16 / 8.25}}).norm(), 1e-12);
  const Vector values = dynamic_cast<const ArmValues&>(model.world(mean)).values({2.0});
  CHECK_LT((values - Vector{{0, 32 / 8.25}}).norm(), 1e-12);

  constexpr Index count = 4000;
  const Matrix draws = draw(model.block(1), AutoSampler(), count, 1e-4, Init::chained).values;
  CHECK_LT(fitted_kl(draws, model.block(1)), fitted_kl_bound(1e-4, 2, count));
}

TEST_CASE("without an intercept, the parameters are the weights alone") {
  LogisticArms model(bandit(2, 2), {.intercept = false});
  const Vector values =
      dynamic_cast<const ArmValues&>(model.world(Vector{{1, 2, 3, 4}})).values({1.0, -2.0});
  CHECK_EQ(values, Vector{{-3, -5}});
  CHECK_FAILS(LinearArms(bandit(0, 2), {.intercept = false}), "intercept: must be true");
}

TEST_CASE("the arms' gradients are those of their energies") {
  for_each_model([](auto make) {
    auto model = make(1);
    Rng rng(1);
    for (int k = 0; k < 7; ++k) random_pull(model.spec(), rng).teach(model);
    if (model.block(0).traits().rugged) return;  // network_test.cpp allows for its rounding.
    CHECK(check_gradient(model.block(0)).passed());
  });
}

TEST_CASE("a model that forgets equals one that never saw the old data") {
  for_each_model([](auto make) {
    for (const std::size_t window : {1, 3, 21}) {
      auto model = make(2);
      Rng rng(2);
      std::deque<Pull> pulls;
      for (int k = 0; k < 90; ++k) {
        pulls.emplace_back(random_pull(model.spec(), rng)).teach(model);
        if (pulls.size() <= window) continue;
        const Pull& old = pulls.front();
        const std::uint64_t revision = model.block(old.arm).revision();
        model.forget(old.context, old.arm, old.step());
        CHECK_NE(model.block(old.arm).revision(), revision);
        pulls.pop_front();
        auto fresh = make(2);
        for (const Pull& pull : pulls) pull.teach(fresh);
        check_same_posterior(model, fresh, rng);
      }
    }
  });
}

TEST_CASE("a forgotten outlier leaves no rounding error behind") {
  const auto test = [](auto make) {
    auto model = make();
    auto fresh = make();
    Rng rng(3);
    Pull outlier = random_pull(model.spec(), rng);
    outlier.reward = 1e20;
    outlier.teach(model);
    for (int k = 0; k < 10; ++k) {
      const Pull pull = random_pull(model.spec(), rng);
      pull.teach(model);
      pull.teach(fresh);
    }
    model.forget(outlier.context, outlier.arm, outlier.step());
    check_same_posterior(model, fresh, rng);
  };
  test([] {
    return GaussianArms(bandit(0, 1, false), {.noise_std = 1, .prior = Gaussian({.std = 10})});
  });
  test([] {
    return LinearArms(bandit(2, 1, false), {.noise_std = 1, .prior = Gaussian({.std = 10})});
  });
}

TEST_CASE("an added arm is as if it had been there, and never pulled") {
  for_each_model([](auto make) {
    auto model = make(2);
    auto wide = make(3);
    Rng rng(4);
    for (int k = 0; k < 20; ++k) {
      if (k == 10) model.add_arm();
      const Pull pull = random_pull(model.spec(), rng);
      pull.teach(model);
      pull.teach(wide);
    }
    CHECK_EQ(model.spec().action_space.count(), 3);
    check_same_posterior(model, wide, rng);
  });
}

TEST_CASE("a point estimate lags by at most a sixty-fourth of the data") {
  LogisticArms model(bandit(2, 1));
  Rng rng(5);
  Vector estimate = Vector::Zero(3);
  Index searches = 0;
  for (Index size = 1, searched = 0; size <= 300; ++size) {
    random_pull(model.spec(), rng).teach(model);
    const Vector before = estimate;
    model.point_estimate(estimate);
    if (estimate != before) {
      searched = size;
      ++searches;
      // A draw from the posterior has a gradient of about sqrt(3 size / 4).
      CHECK_LT(gradient_at(model.block(0), estimate).norm(), 0.1 * std::sqrt(size));
    }
    CHECK_LE(size - searched, size / 64);
  }
  CHECK_LT(searches, 150);
}

TEST_CASE("neural_arms learns a rule that no linear model can") {
  // The rule has mean 0 and no linear part, so any line loses E|rule| / 2 = 0.368 an episode.
  const auto ring = [](const Observation& x) { return x.vector().squaredNorm() / 2 - 1; };
  const EnvSpec spec = bandit(2, 2, false);
  LaPsrl neural(NeuralArms(spec, {.noise_std = 0.2}), Greedy());
  Psrl linear(LinearArms(spec, {.noise_std = 0.2}), Greedy());
  CHECK_LT(late_regret(neural, 1000, ring), 0.03);
  CHECK_GT(late_regret(linear, 1000, ring), 0.15);
  EpsilonGreedy greedy(NeuralArms(spec, {.hidden = {8}, .noise_std = 0.2}), Greedy());
  CHECK_LT(late_regret(greedy, 200, ring), 0.15);
}

TEST_CASE("the online chain has the posterior of a network without hidden layers") {
  // That network is a linear regression on the context divided by the root of its length.
  constexpr Index count = 4000;
  const EnvSpec spec = bandit(4, 1, false);
  for (const int rows : {20, 2000}) {
    NeuralArms network(spec, {.hidden = {}, .prior_std = 1, .noise_std = 0.5, .reward_scale = 1});
    LinearArms exact(spec, {.noise_std = 0.5, .prior = Gaussian()});
    Rng rng(6);
    for (int k = 0; k < rows; ++k) {
      Pull pull = random_pull(spec, rng);
      pull.reward = pull.context[0] + 0.5 * rng.normal();
      pull.teach(network);
      pull.context = pull.context.vector() / 2;
      pull.teach(exact);
    }
    const Draws draws = draw(network.block(0), AutoSampler(), count, 1, Init::chained);
    // An excess temperature of 1 in all directions together costs at most 1/4.
    CHECK_LT(fitted_kl(draws.values, exact.block(0)), fitted_kl_bound(0.25, 5, count));
    CHECK_LT(draws.report.observation_gradients, count * 30 * 200);
  }
}

TEST_CASE("neural_arms learns under little noise, far from 0, and after a far-out context") {
  for (const std::vector<Index>& hidden : {std::vector<Index>{}, {16}}) {
    for (const std::uint64_t seed : {1, 2, 3}) {
      constexpr double noise = 1e-3;
      LaPsrl agent(
          NeuralArms(bandit(2, 2, false),
                     {.hidden = hidden, .noise_std = noise, .reward_scale = 1, .reward_mean = 500}),
          Greedy(), AutoSampler(), {.seed = seed});
      Rng rng(seed);
      int right = 0;
      for (int episode = 0; episode < 300; ++episode) {
        const Observation context{rng.normal(), episode == 100 ? 1e6 : rng.normal()};
        agent.begin_episode();
        const Action action = agent.act(context);
        const double gain = action.index() == 1 ? context[0] : -context[0];
        agent.observe(context, action, {context, 500 + gain + noise * rng.normal()});
        right += episode >= 200 && gain > 0 ? 1 : 0;
      }
      CHECK_GE(right, 90);
    }
  }
}

TEST_CASE("neural_arms learns each arm's noise, and an arm that has had few pulls is not certain") {
  const EnvSpec spec = bandit(2, 2, false);
  NeuralArms model(spec, {.hidden = {}, .reward_scale = 1});
  PosteriorSampler chains(AutoSampler(), Init::chained);
  Rng rng(1);
  Vector parameters;
  Matrix drawn(1000, 2);
  for (Index k = -300; k < drawn.rows(); ++k) {
    const Index arm = k < -297 ? 1 : 0;
    if (k < 0)
      Pull{spec.observation_space.sample(rng), arm, arm == 0 ? 0.5 * rng.normal() : 0}.teach(model);
    chains.draw(model, 1, rng, parameters);
    const auto& values = dynamic_cast<const ArmValues&>(model.world(parameters));
    if (k >= 0) drawn.row(k) = values.values({0.0, 0.0});
  }
  // The noise of the batches adds to the exact deviation.
  const double exact = 0.5 / std::sqrt(297.0);
  CHECK_GT(std::sqrt(variance(drawn.col(0))), 0.85 * exact);
  CHECK_LT(std::sqrt(variance(drawn.col(0))), 2 * exact);
  CHECK_GT(std::sqrt(variance(drawn.col(1))), 0.3);
}

TEST_CASE("a network's chain is not held in place by one precise observation") {
  const EnvSpec spec = bandit(2, 1, false);
  NeuralArms model(spec, {.hidden = {}, .prior_std = 1, .noise_std = 1e-3, .reward_scale = 1});
  Pull{{1.0, 0.0}, 0, 0.5}.teach(model);
  // The second weight has its prior, N(0, 1).
  testing::Average squared_moves;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    PosteriorSampler chains(AutoSampler(), Init::chained);
    Rng rng(seed);
    Vector x;
    chains.draw(model.block(0), 1, rng, x);
    const double first = x[1];
    for (int k = 0; k < 20; ++k) chains.draw(model.block(0), 1, rng, x);
    squared_moves.add(square(x[1] - first));
  }
  CHECK_MEAN(squared_moves, 2);
}

TEST_CASE("a point estimate follows a window that is replaced between two calls") {
  LogisticArms model(bandit(0, 1));
  const Pull lost{{}, 0, 0};
  for (int k = 0; k < 500; ++k) lost.teach(model);
  Vector estimate(1);
  model.point_estimate(estimate);
  for (int k = 0; k < 500; ++k) {
    Pull{{}, 0, 1}.teach(model);
    model.forget({}, 0, lost.step());
  }
  model.point_estimate(estimate);
  CHECK_GT(estimate[0], 4);
}

TEST_CASE("a contextual model refuses what it cannot explain, and adds nothing") {
  LogisticArms model(bandit(2, 2));
  CHECK_FAILS((Pull{{1.0, 2.0}, 0, 0.5}.teach(model)), "logistic_arms needs rewards of 0 or 1");
  CHECK_FAILS((Pull{{1.0}, 0, 1}.teach(model)), "the observation");
  CHECK_EQ(model.block(0).size(), 0);
  CHECK_FAILS(LogisticArms(bandit(2, 2, false)), "needs rewards of 0 or 1");
  CHECK_FAILS(NeuralArms(bandit(2, 2, false), {.learn_noise = false}), "noise_std: is required");
  CHECK_FAILS(NeuralArms(bandit(0, 2)), "needs contexts");
  NeuralArms odds(bandit(1, 2));
  CHECK_FAILS((Pull{{1.0}, 0, 0.5}.teach(odds)), "neural_arms needs rewards of 0 or 1");
  NeuralArms network(bandit(1, 2), {.noise_std = 0.5});
  CHECK_FAILS((Pull{{1.0}, 0, 1e9}.teach(network)), "cannot explain the reward");
  CHECK_FAILS(Psrl(LogisticArms(bandit(2, 2)), Greedy()), "Use lapsrl");
  EnvSpec control = bandit(4, 2);
  control.contextual = false;
  CHECK_FAILS(LinearArms{control}, "linear_arms needs a bandit");
}
