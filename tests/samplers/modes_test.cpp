#include <cmath>

#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/samplers/adjusted/jumps.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

constexpr double tight_tolerance = 1e-3;

/// The error allowed to a share of `count` draws: Pinsker's, and four standard errors.
double share_error(Index count) {
  return std::sqrt(tight_tolerance / 2) + 2 / std::sqrt(static_cast<double>(count));
}

double share_above(const Vector& values, double threshold) {
  return (values.array() > threshold).cast<double>().mean();
}

Mixture spikes(double weight) { return Mixture({{{1 - weight, 0, 0.1}, {weight, 2, 0.1}}}); }

/// Each weight has the prior spikes(weight) and one observation, so there are 2^d modes.
void check_product(Index dimension, double weight, double noise, Init init, Index count) {
  INFO(dimension, " dimensions, weight ", weight, ", noise ", noise);
  LinearPotential potential(dimension, spikes(weight), noise);
  // Round the value at which the two modes are equally heavy.
  const double variance = 0.01 + noise * noise;
  const double balanced = 1 + variance / 2 * std::log((1 - weight) / weight);
  const Vector targets = balanced + variance * Vector::LinSpaced(dimension, -1, 1).array();
  for (Index j = 0; j < dimension; ++j) potential.add(Vector::Unit(dimension, j), targets[j]);

  const Draws draws = draw(potential, AutoSampler(), count, tight_tolerance, init);
  double worst = 0;
  for (Index j = 0; j < dimension; ++j) {
    const double expected = sigmoid(2 * (targets[j] - balanced) / variance);
    worst = std::max(worst, std::abs(share_above(draws.values.row(j), 1) - expected));
  }
  CHECK(worst < share_error(count));
  CHECK(draws.report.warnings().empty());
}

/// The first coordinate has modes at -2 and 2. Descents start on the diagonal.
struct Lopsided final : Potential {
  Index dimension() const override { return 2; }
  Index size() const override { return 1; }
  double prior_energy(const Vector& /*x*/, Vector& /*gradient*/) const override { return 0; }
  double likelihood_energy(const Vector& x, const Batch& /*batch*/,
                           Vector& gradient) const override {
    gradient += x - Vector{{2 * std::tanh(2 * x[0]), 0}};
    return x.squaredNorm() / 2 - log_add_exp(2 * x[0], -2 * x[0]);
  }
  bool starting_point(Rng& rng, Vector& x) const override {
    x.setConstant(2 * rng.normal());
    return true;
  }
};

}  // namespace

TEST_CASE("auto weighs two separated modes") {
  for (const Init init : {Init::cold, Init::chained}) check_product(1, 0.2, 2, init, 4000);
}

TEST_CASE("auto weighs 2^d separated modes") {
  check_product(6, 0.2, 2, Init::cold, 2000);
  check_product(30, 0.2, 2, Init::chained, 600);
}

TEST_CASE("auto finds modes that the prior makes rare, or the data moves off the prior's") {
  check_product(1, 0.01, 2, Init::cold, 4000);
  check_product(8, 0.01, 2, Init::chained, 1000);
  check_product(1, 0.2, 0.1, Init::cold, 4000);
  check_product(8, 0.2, 0.1, Init::cold, 1000);
}

TEST_CASE("auto weighs modes of the likelihood, in many dimensions or of different widths") {
  for (const auto& shape : {std::pair(40, 1.0), std::pair(3, 0.3)}) {
    const int dimension = shape.first;
    const double width = shape.second;
    CAPTURE(dimension);
    // Times its prior N(0, 25 I), this is 0.3 N(-2, width^2 I) + 0.7 N(2, I).
    const Custom potential(dimension, Gaussian({.std = 5}), [=](const Vector& x, Vector& gradient) {
      const Vector left = (x.array() + 2) / width;
      const Vector right = x.array() - 2;
      const double log_left = std::log(0.3) - dimension * std::log(width) - left.squaredNorm() / 2;
      const double log_right = std::log(0.7) - right.squaredNorm() / 2;
      const double share = sigmoid(log_left - log_right);
      gradient += share * left / width + (1 - share) * right - x / 25;
      return -log_add_exp(log_left, log_right) - x.squaredNorm() / 50;
    });
    const Draws draws = draw(potential, AutoSampler(), 1000, tight_tolerance);
    CHECK_NEAR(share_above(draws.values.colwise().mean(), 0), 0.7, share_error(1000));
  }
}

TEST_CASE("auto matches the exact mean under a mixture prior with correlated features") {
  for (const double noise : {0.5, 3.0}) {
    CAPTURE(noise);
    constexpr Index dimension = 6;
    LinearPotential potential(dimension, spikes(0.3), noise);
    Rng rng(5);
    Vector truth(dimension);
    potential.draw_prior(rng, truth);
    for (int i = 0; i < 8; ++i) {
      const Vector features = correlated_features(Vector::Ones(dimension), rng);
      potential.add(features, features.dot(truth) + noise * rng.normal());
    }
    Vector mean(dimension);
    potential.exact_mean(mean);
    const Draws draws = draw(potential, AutoSampler(), 1500, tight_tolerance);
    CHECK((draws.values.rowwise().mean() - mean).cwiseAbs().maxCoeff() < 2 * share_error(1500));
    CHECK(draws.report.warnings().empty());
  }
}

TEST_CASE("auto matches quadrature under mixture and Student-t reward noise") {
  const auto check = [](const Distribution& noise, std::initializer_list<double> rewards) {
    GaussianArm arm(Gaussian({.std = 5}), noise);
    for (const double reward : rewards) arm.add(reward);
    for (const Init init : {Init::cold, Init::chained}) {
      const Draws draws = draw(arm, AutoSampler(), 4000, tight_tolerance, init);
      CHECK(cdf_gap(draws.values.row(0), quadrature(arm, -25, 25)) <
            cdf_gap_bound(tight_tolerance, 4000));
    }
  };
  check(Mixture({{{0.5, -2, 0.1}, {0.3, 0, 0.1}, {0.2, 3, 0.3}}}), {1});
  check(Mixture({{{0.9, 0, 0.2}, {0.1, 0, 5}}}), {-1, 2, 2.1, -0.8, 9});
  check(StudentT({.dof = 1, .scale = 0.2}), {-3, 0, 4});
  check(StudentT({.dof = 3}), {0.3, -0.2, 50, 0.1});
}

TEST_CASE("the other samplers cross a low barrier") {
  for_each_seed(1, [](Rng& rng) {
    GaussianArm arm(Mixture({{{0.6, 0, 0.5}, {0.4, 2, 0.5}}}), Gaussian({.std = 3}));
    arm.add(1);
    for (const std::string& name : sampler_names) {
      CAPTURE(name);
      const Draws draws =
          draw(arm, make_sampler(name), 2000, tight_tolerance, Init::chained, rng());
      CHECK(cdf_gap(draws.values.row(0), quadrature(arm, -4, 6)) <
            cdf_gap_bound(tight_tolerance, 2000));
      CHECK_NEAR(lag_one_correlation(draws.values.row(0)), 0,
                 std::sqrt(tight_tolerance) + 4 / std::sqrt(2000));
      CHECK(draws.report.warnings().empty());
    }
  });
}

TEST_CASE("the other samplers warn of a barrier that they cannot cross") {
  GaussianArm arm(spikes(0.2), Gaussian({.std = 2}));
  arm.add(1);
  for (const char* name : {"ula", "sarah_ld", "mala", "underdamped"}) {
    CAPTURE(name);
    const SamplerReport report = draw(arm, make_sampler(name), 20).report;
    CHECK(report.unmixed == 20);
    CHECK_CONTAINS(report.warnings().at(0), "Try the sampler 'auto'");
  }
}

TEST_CASE("auto warns where it fails: many modes that no one coordinate can move between") {
  // Each of 12 pairs is equal, so it is (0, 0) or (2, 2).
  LinearPotential potential(24, spikes(0.5), 0.2);
  for (Index j = 0; j < 24; j += 2) potential.add(Vector::Unit(24, j) - Vector::Unit(24, j + 1), 0);
  CHECK(draw(potential, AutoSampler({.max_steps = 50}), 3).report.unmixed == 3);
}

TEST_CASE("a potential that declares itself log-concave pays for no search") {
  const LinearPotential exact = linear_problem(20, Vector{{1, 2, 3}});
  const auto cost = [&](PotentialTraits traits, Index searches) {
    return draw(Opaque(exact, traits), AutoSampler({.searches = searches}), 1)
        .report.gradient_evals;
  };
  CHECK(cost({.log_concave = true}, 16) == cost({.log_concave = true}, 0));
  CHECK(cost({}, 16) > cost({}, 0));
}

TEST_CASE("auto matches quadrature on random mixtures of narrow and wide reward noise") {
  Rng rng(9);
  const auto log_uniform = [&](double low, double high) {
    return std::exp(rng.uniform(std::log(low), std::log(high)));
  };
  for (int problem = 0; problem < 60; ++problem) {
    CAPTURE(problem);
    std::vector<MixtureComponent> components(2 + rng.index(3));
    for (auto& one : components)
      one = {log_uniform(0.03, 1), rng.uniform(-3, 3), log_uniform(0.05, 1.5)};
    const Mixture noise({components});
    GaussianArm arm(Gaussian({.std = 3}), noise);
    const double mean = 3 * rng.normal();
    for (int i = 0; i <= problem % 5; ++i) arm.add(mean + noise.draw(rng));
    const Draws draws = draw(arm, AutoSampler(), 1000, tight_tolerance,
                             problem % 2 == 0 ? Init::cold : Init::chained);
    CHECK(cdf_gap(draws.values.row(0), quadrature(arm, -20, 20)) <
          cdf_gap_bound(tight_tolerance, 1000));
  }
}

TEST_CASE("auto finds the mode where one late observation overrules a narrow, heavy-tailed prior") {
  LinearPotential potential(5, StudentT({.scale = 0.01}), 1);
  PosteriorSampler chains(AutoSampler(), Init::chained);
  Rng rng(1);
  Vector x;
  for (Index i = 0; i < 60; ++i) {
    potential.add(Vector::Unit(5, i % 4), rng.normal());
    chains.draw(potential, 0.01, rng, x);
  }
  potential.add(Vector::Unit(5, 4), 9);
  for (int k = 0; k < 20; ++k) {
    chains.draw(potential, 0.01, rng, x);
    CHECK(x[4] > 3);
  }
  CHECK(draw(potential, AutoSampler(), 20).values.row(4).minCoeff() > 3);
}

TEST_CASE("auto finds the mode that takes over when old data is forgotten") {
  // The modes are narrow, and the energy that a forgotten reward frees hides the surprise of a new
  // one.
  const Mixture noise({{{0.6, -2, 0.1}, {0.3, 1, 0.1}, {0.1, 0, 3}}});
  constexpr Index window = 8;
  constexpr Index count = 400;
  for_each_seed(1, [&](Rng& rng) {
    GaussianArm arm(Gaussian({.std = 3}), noise);
    PosteriorSampler sampler(AutoSampler(), Init::chained);
    Vector x;
    for (int regime = 0; regime < 20; ++regime) {
      CAPTURE(regime);
      const double mean = rng.uniform(-5, 5);
      for (Index i = 0; i < window; ++i) {
        arm.add(mean + noise.draw(rng));
        if (arm.size() > window) arm.remove_oldest();
        sampler.draw(arm, tight_tolerance, rng, x);
      }
      Vector draws(count);
      for (double& value : draws) {
        sampler.draw(arm, tight_tolerance, rng, x);
        value = x[0];
      }
      CHECK(cdf_gap(draws, quadrature(arm, -20, 20)) < cdf_gap_bound(tight_tolerance, count));
    }
  });
}

TEST_CASE("a search finds both modes, and keeps no saddle between them") {
  const Lopsided potential;
  SamplerReport cost;
  const Target target(potential, cost);
  for (int seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Rng rng(seed);
    detail::Landscape landscape({}, 16);
    landscape.update(target, rng);
    REQUIRE(landscape.modes().size() == 2);
    CHECK_NEAR(landscape.modes()[0].location()[0] * landscape.modes()[1].location()[0], -4, 0.1);
    CHECK(landscape.explore(target, Vector::Zero(2), rng) == 0);
  }
}

TEST_CASE("coordinate jumps keep coordinates independent, though the starts are correlated") {
  const Lopsided potential;
  SamplerReport cost;
  const Target target(potential, cost);
  Rng rng(1);
  detail::Landscape landscape({}, 16);
  landscape.update(target, rng);
  REQUIRE(landscape.modes().size() == 2);
  detail::CoordinateJumps jumps;
  jumps.prepare(landscape);
  constexpr int count = 200'000;
  double product = 0;
  for (int k = 0; k < count; ++k) {
    ChainState state = target.at(Vector{{rng.normal() + (k % 2 == 0 ? 2 : -2), rng.normal()}});
    jumps.sweep(target, state, rng);
    product += state.x.prod() / count;
  }
  CHECK_NEAR(product, 0, 4 * std::sqrt(5.0 / count));
}
