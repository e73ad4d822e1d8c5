#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/landscape.hpp>
#include <lapsrl/samplers/subsampling/expansion.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Adds rows with the true `weights`, whose features come from `make(rng)`.
void grow(LogisticPotential& potential, Index rows, const Vector& weights, Rng& rng, auto make) {
  for (Index i = 0; i < rows; ++i) {
    const Vector features = make(rng);
    potential.add(features, rng.uniform() < sigmoid(features.dot(weights)));
  }
}

auto gaussian_features(Index dimension) {
  return [=](Rng& rng) {
    Vector features(dimension);
    rng.fill_normal(features);
    return features;
  };
}

detail::Expansion expand(const Target& target, Rng& rng) {
  detail::Landscape landscape({}, 0);
  landscape.update(target, rng);
  const Draws draws = draw(target.potential(), AutoSampler({.subsample = false}), 16, 1e-4);
  return {target, landscape.modes()[0], draws.values};
}

struct Distortion {
  double divergence = 0;  ///< Of the batches' posteriors, taken together.
  double of_one_batch = 0;
  double rows_read = 0;
};

/// By importance weights on exact draws, whose own errors cancel to first order.
Distortion distortion(const Potential& potential, double tolerance, Index points, Index batches) {
  SamplerReport cost;
  const Target target(potential, cost);
  Rng rng(5);
  detail::Expansion expansion = expand(target, rng);
  const Matrix draws =
      draw(potential, AutoSampler({.subsample = false}), points, 1e-3, Init::chained, 2).values;
  Vector gradient;
  Eigen::ArrayXd exact(points);
  for (Index k = 0; k < points; ++k) {
    exact[k] = target.likelihood_energy(draws.col(k), Batch::all(target.size()), gradient);
  }
  Distortion found;
  Eigen::ArrayXd mixture = Eigen::ArrayXd::Zero(points);
  const double share = 1 / static_cast<double>(batches);
  for (Index b = 0; b < batches; ++b) {
    found.rows_read += share * static_cast<double>(expansion.select(target, tolerance, rng));
    Eigen::ArrayXd ratios(points);
    for (Index k = 0; k < points; ++k) {
      ratios[k] = std::exp(exact[k] - expansion.likelihood_energy(target, draws.col(k), gradient));
    }
    ratios /= ratios.mean();
    mixture += share * ratios;
    found.of_one_batch += share * (ratios * ratios.log()).mean();
  }
  // A mixture of so many batches keeps this share of one batch's divergence by chance.
  found.divergence = (mixture * mixture.log()).mean() - share * found.of_one_batch;
  return found;
}

}  // namespace

TEST_CASE("the batches' posteriors together are within the tolerance of the true one") {
  constexpr double tolerance = 1e-4;
  constexpr Index rows = 4000;
  Rng rng(1);
  LogisticPotential potential(4, Gaussian({.std = 3}));
  SUBCASE("ordinary features") {
    grow(potential, rows, Vector{{1, -1, 0.5, 0}}, rng, gaussian_features(4));
  }
  SUBCASE("heavy tails and a rare category") {
    grow(potential, rows, Vector{{1, -1, 2, 0.3}}, rng, [](Rng& own) {
      return Vector{
          {own.normal() / own.uniform(), own.normal(), own.uniform() < 0.002 ? 1.0 : 0, 1}};
    });
  }
  SUBCASE("categories that are collinear with the intercept") {
    grow(potential, rows, Vector{{1, -1, 1, -2}}, rng, [](Rng& own) {
      const double first = own.uniform() < 0.3 ? 1 : 0;
      return Vector{{first, 1 - first, own.normal(), 1}};
    });
  }
  SUBCASE("classes that a plane separates") {
    grow(potential, rows, Vector{{1e3, -1e3, 0, 5e2}}, rng, gaussian_features(4));
  }
  const Distortion found = distortion(potential, tolerance, 300, 300);
  CHECK_LT(found.divergence, tolerance);
  CHECK_GT(found.of_one_batch, 0);
  CHECK_LT(found.rows_read, rows / 4);
}

TEST_CASE("the estimate's gradient is that of its energy, near the mode and far from it") {
  Rng rng(2);
  LogisticPotential potential(3, Gaussian());
  grow(potential, 3000, Vector{{2, -1, 0}}, rng, gaussian_features(3));
  SamplerReport cost;
  const Target target(potential, cost);
  detail::Expansion expansion = expand(target, rng);
  expansion.select(target, 1e-4, rng);
  const Vector near = draw(potential, AutoSampler(), 1).values;
  for (const Vector& x : {near, Vector(10 * near)}) {
    Vector gradient = Vector::Zero(3);
    expansion.likelihood_energy(target, x, gradient);
    for (Index j = 0; j < 3; ++j) {
      const Vector step = 1e-3 * Vector::Unit(3, j);
      Vector unused = Vector::Zero(3);
      const double rise = expansion.likelihood_energy(target, x + step, unused) -
                          expansion.likelihood_energy(target, x - step, unused);
      CHECK_NEAR(gradient[j], rise / 2e-3, 1e-3);
    }
  }
}

TEST_CASE("subsampled draws follow a skewed posterior, and not its Gaussian approximation") {
  for_each_seed(1, [](Rng& rng) {
    // Under a flat prior, 20 successes in 10,000 give log odds with the mean digamma(20) -
    // digamma(9980), which is 0.11 deviations below their mode.
    constexpr Index count = 8000;
    constexpr double tolerance = 1e-4;
    const double deviation = std::sqrt(1 / 19.5 + 1 / 9979.5);
    LogisticPotential potential(1, Gaussian({.std = 100}));
    for (Index i = 0; i < 10'000; ++i) potential.add(Vector::Ones(1), i % 500 == 0);
    for (const Init init : {Init::cold, Init::chained}) {
      const Draws draws = draw(potential, AutoSampler(), count, tolerance, init, rng());
      CHECK_NEAR(draws.values.mean(), std::log(19.502 / 9979.5),
                 deviation * (std::sqrt(2 * tolerance) + 4 / std::sqrt(count)));
      CHECK_NEAR(variance(draws.values.row(0)) / square(deviation), 1,
                 2 * std::sqrt(tolerance) + 4 * std::sqrt(2.1 / count));
      CHECK_LT(std::abs(lag_one_correlation(draws.values.row(0))), 4 / std::sqrt(count));
      // A draw from all the data would pass over it about ten times.
      CHECK_LT(draws.report.observation_gradients, count * potential.size());
    }
  });
}

TEST_CASE("ten times the data, at a tenth of the tolerance, takes under twice the gradients") {
  for_each_seed(1, [](Rng& rng) {
    const auto cost = [&](Index rows, const LangevinOptions& options, Init init) {
      const Vector weights = Vector::LinSpaced(5, -1, 1);
      LogisticPotential potential(5, Gaussian());
      grow(potential, rows, weights, rng, gaussian_features(5));
      PosteriorSampler chains(AutoSampler(options), init);
      Vector x;
      SamplerReport report;
      for (int k = 0; k < 60; ++k) {
        if (k == 20) report = {};  // The first draws read all the data.
        grow(potential, 1, weights, rng, gaussian_features(5));
        report += chains.draw(potential, 0.1 / static_cast<double>(rows), rng, x);
      }
      return report.observation_gradients;
    };
    for (const Init init : {Init::cold, Init::chained}) {
      CHECK_LT(cost(20'000, {}, init), 2 * cost(2000, {}, init));
    }
    CHECK_GT(cost(2000, {.subsample = false}, Init::chained), 4 * cost(2000, {}, Init::chained));
  });
}

TEST_CASE("data that moves the posterior is seen by the very next draw") {
  LogisticPotential potential(1, Gaussian({.std = 100}));
  for (Index i = 0; i < 1000; ++i) potential.add(Vector::Ones(1), i % 20 == 0);
  Rng rng(4);
  const AutoSampler sampler;
  Chain settled{.position = Vector::Zero(1)};
  for (int k = 0; k < 20; ++k) sampler.draw(potential, 1e-4, settled, rng);

  // From 50 successes to 130, which moves the log odds by seven deviations.
  for (Index i = 0; i < 80; ++i) potential.add(Vector::Ones(1), true);
  constexpr Index count = 500;
  Vector firsts(count);
  for (double& first : firsts) {
    Chain chain = settled;
    sampler.draw(potential, 1e-4, chain, rng);
    first = chain.position[0];
  }
  CHECK_NEAR(firsts.mean(), std::log(129.5 / 949.5),
             4 * std::sqrt((1 / 129.5 + 1 / 949.5) / count));
}

TEST_CASE("a mode too far from 0 for differences of gradients is not subsampled") {
  for (const double offset : {0.0, 1e9}) {
    GaussianArm arm(Gaussian({.mean = offset}), StudentT());
    Rng rng(7);
    for (int k = 0; k < 600; ++k) arm.add(offset + rng.normal());
    const SamplerReport report =
        draw(arm, AutoSampler({.searches = 0}), 20, 1e-3, Init::chained).report;
    CHECK_EQ(report.observation_gradients == report.gradient_evals * arm.size(), offset > 0);
  }
}

TEST_CASE("a potential that has forgotten a row is not subsampled") {
  Rng rng(6);
  LogisticPotential potential(2, Gaussian());
  grow(potential, 1000, Vector{{1, -1}}, rng, gaussian_features(2));
  CHECK(potential.traits().append_only);
  potential.remove_oldest();
  const SamplerReport report = draw(potential, AutoSampler(), 30, 1e-3, Init::chained).report;
  CHECK_EQ(report.observation_gradients, report.gradient_evals * potential.size());
}

TEST_CASE("an unchanged posterior is read whole where batches would be dearer") {
  for_each_seed(1, [](Rng& rng) {
    LogisticPotential potential(25, Gaussian());
    grow(potential, 1000, Vector::Constant(25, 0.2), rng, gaussian_features(25));
    const std::uint64_t seed = rng();  // The two are compared on the same random numbers.
    const auto cost = [&](bool subsample) {
      return draw(potential, AutoSampler({.subsample = subsample}), 1000, 0.01, Init::chained, seed)
          .report;
    };
    CHECK_LT(cost(true).steps, 1.2 * static_cast<double>(cost(false).steps));
  });
}

TEST_CASE("subsample is refused where it would have no effect") {
  CHECK_FAILS(Mala({.subsample = true}), "subsample: is an option of the sampler auto only");
  CHECK_FAILS(AutoSampler({.schedule = Schedule::theory, .subsample = true}), "has no effect");
}
