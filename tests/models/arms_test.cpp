#include <lapsrl/envs/bernoulli_bandit.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

const EnvSpec& one_arm() {
  static const EnvSpec spec{.action_space = Space::discrete(1)};
  return spec;
}

void check_exact_draws(Model&& model, std::initializer_list<double> rewards) {
  for (const double reward : rewards) model.observe({}, 0, {.reward = reward});
  constexpr Index count = 10'000;
  Rng rng(1);
  Vector draws(count);
  Vector one(1);
  for (double& value : draws) {
    model.draw_exact(rng, one);
    value = one[0];
  }
  CHECK(cdf_gap(draws, quadrature(model.block(0), -15, 15)) < cdf_gap_bound(0, count));
  model.point_estimate(one);
  CHECK_NEAR(one[0], draws.mean(), 4 * std::sqrt(variance(draws) / count));
}

}  // namespace

TEST_CASE("exact draws follow the model's own potential") {
  check_exact_draws(GaussianArms(one_arm(), {.noise_std = 0.5, .prior = Gaussian({1, 2})}),
                    {0.3, -1, 2});
  check_exact_draws(GaussianArms(one_arm(), {.noise = Gaussian({3, 1}),
                                             .prior = Mixture({{{0.8, 0, 0.1}, {0.2, 2, 0.5}}})}),
                    {4, 4.5});
  check_exact_draws(BernoulliArms(one_arm(), {.prior = Beta({0.5, 2})}), {1, 0, 0, 1, 1});
}

TEST_CASE("without an exact posterior, the point estimate is the mode") {
  GaussianArms model(one_arm(),
                     {.noise = StudentT({.scale = 0.1}), .prior = Gaussian({.std = 100})});
  for (const double reward : {2.9, 3.0, 3.1, 500.0}) model.observe({}, 0, {.reward = reward});
  Vector estimate(1);
  model.point_estimate(estimate);
  CHECK_NEAR(estimate[0], 3, 0.01);
}

TEST_CASE("a Bernoulli model refuses other rewards, by name, and stays as it was") {
  BernoulliArms model(one_arm());
  for (const double reward : {0.5, 2.0}) {
    CHECK_FAILS(model.observe({}, 0, {.reward = reward}), "bernoulli_arms needs rewards of 0 or 1");
  }
  CHECK(model.block(0).size() == 0);
  CHECK_FAILS(BernoulliArms(GaussianBandit().spec()), "this environment adds noise");
  CHECK_FAILS(BernoulliArms(one_arm(), {.prior = Gaussian()}),
              "prior: must be a distribution on (0, 1)");
}

TEST_CASE("defaults come from public facts, and never from the means") {
  const auto prior_of = [](const GaussianBanditOptions& options) {
    return *GaussianArms(GaussianBandit(options).spec()).options().prior->gaussian();
  };
  const GaussianArms fixed(GaussianBandit({.means = {{1000.0, 7.0}}, .noise_std = 2}).spec());
  CHECK(fixed.block(0).prior_distribution()->scale() == 20);
  CHECK(fixed.block(0).prior_distribution()->mean() == 0);
  CHECK(prior_of({.prior = Gaussian({4, 3})}).mean == 4);
  CHECK(GaussianArms(BernoulliBandit().spec(), {.prior = Gaussian()}).scales().unknown().noise);
  CHECK(GaussianArms(one_arm()).scales().unknown().noise);
  CHECK_FALSE(GaussianArms(one_arm(), {.noise_std = 1}).scales().unknown().noise);
}

TEST_CASE("the mean of the noise is no part of an arm's mean") {
  const EnvSpec spec{
      .action_space = Space::discrete(1), .noise = Gaussian({10, 1}), .prior = Gaussian()};
  const auto estimate = [](Model&& model) {
    model.observe({}, 0, {.reward = 12});
    Vector mean(1);
    model.point_estimate(mean);
    return mean[0];
  };
  CHECK_NEAR(estimate(GaussianArms(spec)), 1, 1e-12);
  CHECK_NEAR(estimate(LinearArms(spec)), 1, 1e-12);
}
