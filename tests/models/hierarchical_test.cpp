#include <cmath>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/models/hierarchical_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

TEST_CASE("hierarchical arms have the posterior of the whole hierarchy") {
  const EnvSpec spec = GaussianBandit({.arms = 3, .noise_std = 2}).spec();
  HierarchicalArms model(spec, {.mean_prior = Gaussian({1, 3}), .spread_prior = LogNormal()});
  const std::vector<std::pair<Index, double>> pulls = {{0, 5}, {0, 3}, {0, 4.5}, {1, -2}};
  for (const auto& [arm, reward] : pulls) model.observe({}, arm, {.reward = reward});

  // By importance sampling from the prior, with no algebra in common with the model.
  Rng rng(1);
  Eigen::Array3d sums = Eigen::Array3d::Zero();
  Eigen::Array3d squares = sums;
  double total = 0;
  for (int k = 0; k < 1'000'000; ++k) {
    const double spread = std::exp(rng.normal());
    const Eigen::Array3d means =
        1 + 3 * rng.normal() + spread * Eigen::Array3d{rng.normal(), rng.normal(), rng.normal()};
    double weight = 1;
    for (const auto& [arm, reward] : pulls) weight *= std::exp(-square(reward - means[arm]) / 8);
    sums += weight * means;
    squares += weight * means.square();
    total += weight;
  }
  const Eigen::Array3d expected = sums / total;

  constexpr Index count = 4000;
  PosteriorSampler chains(AutoSampler(), Init::chained);
  Vector parameters;
  Matrix draws(3, count);
  for (auto means : draws.colwise()) {
    chains.draw(model, 1e-3, rng, parameters);
    means = dynamic_cast<const ArmValues&>(model.world(parameters)).values({});
  }
  for (Index arm = 0; arm < 3; ++arm) {
    const Eigen::ArrayXd offsets = draws.row(arm).array() - expected[arm];
    const double spread = squares[arm] / total - square(expected[arm]);
    CHECK_NEAR(offsets.mean(), 0, 4 * std::sqrt(spread / count));
    CHECK_NEAR(offsets.square().mean(), spread, 4 * std::sqrt(variance(offsets.square()) / count));
  }
}

TEST_CASE("hierarchical arms beat independent ones where arms are many and alike") {
  const GaussianBanditOptions options{.arms = 60, .prior = Gaussian({3, 0.3})};
  const auto regret = [&](auto make_model) {
    double total = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      GaussianBandit env(options);
      env.reset(seed);
      const Vector means = dynamic_cast<const ArmValues&>(env.ground_truth()->world()).values({});
      LaPsrl agent(make_model(env.spec()), Greedy(), AutoSampler(), {.seed = seed});
      for (int episode = 0; episode < 600; ++episode) {
        const Observation observation = env.reset();
        agent.begin_episode();
        const Action action = agent.act(observation);
        agent.observe(observation, action, env.step(action));
        total += means.maxCoeff() - means[action.index()];
      }
    }
    return total;
  };
  CHECK_LT(
      regret([](const EnvSpec& spec) { return HierarchicalArms(spec); }),
      regret([](const EnvSpec& spec) { return GaussianArms(spec, {.prior = Gaussian({0, 10})}); }));
}

TEST_CASE("a new arm starts from what the others share") {
  HierarchicalArms model(GaussianBandit({.arms = 20}).spec());
  for (Index k = 0; k < 400; ++k) model.observe({}, k % 20, {.reward = 7});
  model.add_arm();
  Vector parameters(model.dimension());
  model.point_estimate(parameters);
  CHECK_NEAR(dynamic_cast<const ArmValues&>(model.world(parameters)).values({})[20], 7, 0.01);
  CHECK_FAILS(HierarchicalArms(model.spec(), {.spread_prior = Gaussian()}), "positive numbers");
}
