// The parts that tune and watch an adjusted chain, and the cost of what they choose.

#include <cmath>

#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/log_density.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/samplers/adjusted/metric.hpp>
#include <lapsrl/samplers/adjusted/monitor.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// A metric fitted to `count` exact draws from the Gaussian that `truth` whitens.
Preconditioner fit_to(const Preconditioner& truth, Index count, const Preconditioner& last,
                      std::optional<Preconditioning> kind = {}) {
  const Index dimension = truth.dimension();
  const Matrix inverse = truth.after(Preconditioner::identity(dimension)).inverse();
  Matrix moves(dimension, count);
  Matrix changes(dimension, count);
  Rng rng(1);
  Vector z(dimension);
  Vector x(dimension);
  for (Index k = 0; k < count; ++k) {
    rng.fill_normal(z);
    truth.displace(z, x.setZero());
    moves.col(k) = x;
    changes.col(k) = inverse.transpose().lazyProduct(z);
  }
  return detail::fit_metric(moves, changes, last, kind);
}

/// The ratio of the greatest curvature to the least, of that Gaussian under `metric`.
double condition(const Preconditioner& truth, const Preconditioner& metric) {
  Matrix root(truth.dimension(), truth.dimension());
  Vector x(truth.dimension());
  Vector z;
  for (Index j = 0; j < root.cols(); ++j) {
    metric.displace(Vector::Unit(root.rows(), j), x.setZero());
    truth.whiten(x, z);
    root.col(j) = z;
  }
  const Vector values = detail::symmetric_eigenvalues(detail::transpose_times(root, root));
  return values.maxCoeff() / values.minCoeff();
}

/// Scales from 1e-3 to 1e3, with the direction in which all rise together stretched.
Preconditioner one_factor(Index dimension, double stretch) {
  return Preconditioner::low_rank(Vector::LinSpaced(dimension, -7, 7).array().exp(),
                                  Vector::Ones(dimension).normalized(), Vector{{stretch}});
}

/// How many draws of a Gaussian series with this correlation pass, up to 20,000.
Index draws_passed(double correlation, double allowed) {
  detail::Monitor monitor;
  Rng rng(1);
  Vector x = Vector::Zero(20);
  Index count = 0;
  for (; count < 20'000 && monitor.passes(x, allowed); ++count) {
    const double last = x[7];
    rng.fill_normal(x);
    x[7] += correlation * last;
  }
  return count;
}

/// Gradients per chained draw, once the first has measured the potential.
double steady_cost(const Potential& potential) {
  const auto cost = [&](Index count) {
    const SamplerReport report = draw(potential, AutoSampler(), count, 0.01, Init::chained).report;
    CHECK(report.findings().empty());
    return static_cast<double>(report.gradient_evals);
  };
  return (cost(51) - cost(1)) / 50;
}

}  // namespace

TEST_CASE("a metric is as simple as the posterior allows") {
  // Variances within a factor of 2 are left alone, which allows a condition of 4.
  const Preconditioner diagonal = fit_to(one_factor(40, 1), 8, Preconditioner::identity(40));
  CHECK((!diagonal.is_dense() && diagonal.stretches().size() == 0));
  CHECK_NEAR(condition(one_factor(40, 1), diagonal), 1, 1e-9);

  const Preconditioner low = fit_to(one_factor(40, 6), 200, one_factor(40, 1));
  CHECK((!low.is_dense() && low.stretches().size() == 1));
  CHECK_LT(condition(one_factor(40, 6), low), 4);

  const Preconditioner thin = one_factor(6, 1e-6);
  const Preconditioner dense = fit_to(thin, 50, one_factor(6, 1e-5));
  CHECK(dense.is_dense());
  CHECK_LT(condition(thin, dense), 4);
}

TEST_CASE("a metric of low rank needs fewer draws than there are parameters") {
  const Preconditioner truth = one_factor(300, 30);
  const Preconditioner fitted = fit_to(truth, 128, one_factor(300, 1));
  CHECK_LT(condition(truth, fitted), condition(truth, one_factor(300, 1)) / 10);
}

TEST_CASE("a metric is of the kind that was asked for") {
  const Preconditioner truth = one_factor(8, 5);
  const auto fit = [&](Preconditioning kind) { return fit_to(truth, 100, truth, kind); };
  CHECK(fit(Preconditioning::dense).is_dense());
  CHECK(fit(Preconditioning::diagonal).stretches().size() == 0);
  CHECK(fit(Preconditioning::diagonal).scales()[7] >
        1e5 * fit(Preconditioning::diagonal).scales()[0]);
  CHECK(fit(Preconditioning::none).scales()[7] == fit(Preconditioning::none).scales()[0]);
}

TEST_CASE("the monitor notices one correlated coordinate, and nothing within what is allowed") {
  CHECK(draws_passed(0, 0) == 20'000);
  CHECK(draws_passed(0.3, 0.3) == 20'000);
  CHECK(draws_passed(0.9, 0.1) < 1000);

  // A third of the variance that lasts for 50 draws is a correlation of 0.33 at one lag.
  detail::Monitor monitor;
  Rng rng(1);
  double slow = 0;
  Index count = 0;
  for (; count < 5000 && monitor.passes(Vector{{slow + rng.normal()}}, 0.33); ++count) {
    slow = 0.98 * slow + 0.14 * rng.normal();
  }
  CHECK(count < 5000);
}

TEST_CASE("the monitor notices a slow chain whose first draws were in a tail") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    detail::Monitor monitor;
    Rng rng(seed);
    Vector x{{6.0}};
    Index count = 0;
    for (; count < 5000 && monitor.passes(x, 0.14); ++count)
      x[0] = 0.9 * x[0] + 0.44 * rng.normal();
    CHECK_LT(count, 5000);
  }
}

TEST_CASE("the monitor passes independent draws that are skewed or have no mean") {
  detail::Monitor monitor;
  Rng rng(1);
  Vector x(100);
  Index count = 0;
  for (bool passed = true; passed && count < 20'000; ++count) {
    for (double& value : x.head(50)) value = rng.normal() / rng.normal();
    for (double& value : x.tail(50)) value = std::exp(4 * rng.normal());
    passed = monitor.passes(x, 0);
  }
  CHECK(count == 20'000);
}

TEST_CASE(
    "draws that turn out slower than the warm-up measured are a finding, and get more steps") {
  for_each_seed(1, [](Rng& rng) {
    // The density widens with no change of revision, as if the chain had found a new region.
    double width = 1;
    const LogDensity widening(
        [&](const Vector& x, Vector& gradient) {
          gradient[0] = -x[0] / square(width);
          return -square(x[0] / width) / 2;
        },
        Vector::Zero(1), {.log_concave = true});
    PosteriorSampler chains(Mala(), Init::chained);
    Vector x;
    CHECK(chains.draw(widening, 0.01, rng, x).findings().empty());
    width = 10;
    SamplerReport report;
    Vector draws(6000);
    for (double& value : draws) {
      report += chains.draw(widening, 0.01, rng, x);
      value = x[0];
    }
    REQUIRE(report.findings().size() == 1);
    CHECK(report.findings()[0].kind == Finding::Kind::correlated);
    CHECK_GT(lag_one_correlation(draws.head(300)), 0.8);
    CHECK_LT(lag_one_correlation(draws.tail(1000)), 0.6);
  });
}

TEST_CASE("a Gaussian posterior takes one gradient a draw, at any size, noise or offset") {
  for (const Index dimension : {256, 257}) {
    CHECK(steady_cost(linear_problem(300, Vector::Ones(dimension))) == 1);
  }
  for (const auto& [noise, offset] : {std::pair(1e-12, 0.0), std::pair(1.0, 1e5)}) {
    LinearPotential potential(2, Gaussian({.std = 1e6}), noise);
    Rng rng(1);
    for (int i = 0; i < 200; ++i) {
      const double feature = offset + rng.normal();
      potential.add(Vector{{1, feature}}, 3 * feature + noise * rng.normal());
    }
    CHECK(steady_cost(potential) == 1);
  }
  // One precise row leaves the other direction a billion times as wide.
  LinearPotential lopsided(2, Gaussian(), 1e-9);
  lopsided.add(Vector{{1, 1}}, 1);
  CHECK(steady_cost(lopsided) == 1);
  const Matrix values = draw(lopsided, AutoSampler(), 2000).values;
  CHECK_NEAR(variance(values.row(0) - values.row(1)), 2, 8 * std::sqrt(2.0 / 2000));
  CHECK_NEAR(1e18 * variance(values.colwise().sum()), 1, 4 * std::sqrt(2.0 / 2000));
  GaussianArm arm(Gaussian(), Gaussian{});
  LinearPotential regression = linear_problem(50, Vector{{1, 2}});
  arm.add(1.7e9);
  regression.add(Vector{{1, 1}}, 1.7e9);
  CHECK(steady_cost(arm) < 1);  // Most draws of one parameter need none.
  CHECK(steady_cost(regression) == 1);
}

TEST_CASE("other posteriors stay cheap under tiny noise, a distant feature or a gross outlier") {
  // Single steps take about 4 gradients a draw, and trajectories about 20.
  constexpr double cheap = 50;
  Rng rng(1);
  LogisticPotential distant(2, Gaussian({.std = 1e6}));
  LinearPotential precise(2, StudentT(), 1e-12);
  for (int i = 0; i < 200; ++i) {
    const double feature = rng.normal();
    distant.add(Vector{{1, 1e5 + feature}}, rng.uniform() < sigmoid(feature));
    precise.add(Vector{{1, feature}}, 1 + 3 * feature + 1e-12 * rng.normal());
  }
  CHECK_LT(steady_cost(distant), cheap);
  CHECK_LT(steady_cost(precise), cheap);

  // Its energy is about 1e18, where doubles are 128 apart.
  GaussianArm arm(Mixture({{{0.5, 0, 1}, {0.5, 3, 1}}}), Gaussian());
  arm.add(1.7e9);
  CHECK_LT(steady_cost(arm), cheap);
  const Vector offsets =
      draw(arm, AutoSampler(), 2000, 1e-3, Init::chained).values.row(0).array() - (1.7e9 + 3) / 2;
  CHECK_LT(cdf_gap(offsets, [](double x) { return std::erfc(-x) / 2; }), cdf_gap_bound(1e-3, 2000));
}

TEST_CASE("a fitted metric follows data that moves the posterior out of reach") {
  LinearPotential potential = linear_problem(100, Vector{{1, 2, 3}});
  Chain settled{.position = Vector::Zero(3)};
  Rng rng(1);
  Nuts().draw(potential, 0.01, settled, rng);
  potential.add(Vector{{1e3, 0, 0}}, 1e6);
  Matrix firsts(3, 60);
  for (auto first : firsts.colwise()) {
    Chain chain = settled;
    Nuts().draw(potential, 0.01, chain, rng);
    first = chain.position;
  }
  CHECK_LT(fitted_kl(firsts, potential), fitted_kl_bound(0.01, 3, 60));
}

TEST_CASE("a chain goes on after a draw that failed") {
  struct Fragile final : IidPriorPotential {
    Fragile() : IidPriorPotential(2, Gaussian()) {}
    Index size() const override { return count; }
    double likelihood_energy(const Vector& /*x*/, const Batch& /*batch*/,
                             Vector& /*gradient*/) const override {
      return count == 11 ? std::nan("") : 0;
    }
    Index count = 10;
  } potential;
  PosteriorSampler chains(AutoSampler(), Init::chained);
  Rng rng(1);
  Vector x;
  chains.draw(potential, 0.01, rng, x);
  ++potential.count;
  for (int k = 0; k < 2; ++k) CHECK_FAILS(chains.draw(potential, 0.01, rng, x), "NaN or infinite");
  ++potential.count;
  CHECK(chains.draw(potential, 0.01, rng, x).findings().empty());
}
