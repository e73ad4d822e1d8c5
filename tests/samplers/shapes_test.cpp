// Posteriors far from a Gaussian, against exact answers.

#include <cmath>

#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/models/declared_potential.hpp>
#include <lapsrl/models/log_density.hpp>
#include <lapsrl/samplers/adjusted/trajectory.hpp>
#include <lapsrl/samplers/diagnostics.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

double standard_cdf(double x) { return std::erfc(-x / std::sqrt(2)) / 2; }

/// Neal's: x_0 is 3 z, and the logarithm of the variance of each other coordinate.
LogDensity funnel(Index dimension) {
  return {[](const Vector& x, Vector& gradient) {
            const auto others = static_cast<double>(x.size() - 1);
            const double precision = std::exp(-x[0]);
            const double rise = precision * x.tail(x.size() - 1).squaredNorm() / 2;
            gradient = -precision * x;
            gradient[0] = rise - others / 2 - x[0] / 9;
            return -rise - others * x[0] / 2 - square(x[0]) / 18;
          },
          Vector::Zero(dimension)};
}

/// x_0 is N(0, 1), and x_1 is its square within `width`.
LogDensity banana(double width) {
  return {[=](const Vector& x, Vector& gradient) {
            const double miss = (x[1] - square(x[0])) / width;
            gradient << 2 * x[0] * miss / width - x[0], -miss / width;
            return -(square(x[0]) + square(miss)) / 2;
          },
          Vector::Zero(2)};
}

/// Over several seeds, both starts and both samplers: parameter `row` has the distribution `cdf`
/// in each run that does not warn, and in all of them together. At most one run warns.
void check_right_or_warned(const Potential& potential, Index row,
                           const std::function<double(double)>& cdf, Index seeds, Index count) {
  constexpr double tolerance = 0.01;
  // No run may have fewer effective draws than this share, by which its error is then judged.
  constexpr Index thinning = 4;
  Vector pooled(seeds * count);
  int warned = 0;
  for (Index seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    const Draws draws = draw(potential, make_sampler(seed % 4 == 3 ? "nuts" : "auto"), count,
                             tolerance, seed % 2 == 0 ? Init::cold : Init::chained, seed);
    const Vector values = pooled.segment(seed * count, count) = draws.values.row(row);
    if (!draws.report.findings().empty()) {
      ++warned;
      continue;
    }
    CHECK_LT(cdf_gap(values, cdf), cdf_gap_bound(0, count / thinning));
    CHECK_GT(*diagnose(values).ess_bulk, count / thinning / 2);
  }
  CHECK_LE(warned, 1);
  CHECK_LT(cdf_gap(pooled, cdf), cdf_gap_bound(0, pooled.size() / thinning));
  // The tails, which that test is blind to: both outer percents, within four standard errors.
  const Eigen::ArrayXd levels = pooled.unaryExpr(cdf);
  CHECK_NEAR(((levels - 0.5).abs() > 0.49).cast<double>().mean(), 0.02,
             4 * std::sqrt(0.02 * thinning / static_cast<double>(pooled.size())));
}

}  // namespace

TEST_CASE("trajectories and glides leave a funnel invariant, at a step far too long for its neck") {
  const LogDensity potential = funnel(3);
  for (const auto move : {&detail::Trajectory::run, &detail::Trajectory::isokinetic_path}) {
    SamplerReport cost;
    const Target target(potential, cost);
    detail::Trajectory trajectory;
    Rng rng(1);
    constexpr Index count = 30'000;
    Matrix scores(3, count);
    for (auto z : scores.colwise()) {
      const double v = 3 * rng.normal();
      const double width = std::exp(v / 2);
      ChainState state = target.at(Vector{{v, width * rng.normal(), width * rng.normal()}});
      for (int k = 0; k < 3; ++k)
        (trajectory.*move)(target, Preconditioner::identity(3), 1, state, rng);
      z = state.x * std::exp(-state.x[0] / 2);
      z[0] = state.x[0] / 3;
    }
    for (const auto z : scores.rowwise())
      CHECK_LT(cdf_gap(z, standard_cdf), cdf_gap_bound(0, count));
    CHECK_GT(2 * cost.accepted, cost.proposals);
  }
}

TEST_CASE("on many skewed coordinates, auto is right in fewer gradients than nuts") {
  // The logarithms of Gamma(2) draws.
  const LogDensity skewed(
      [](const Vector& x, Vector& gradient) {
        gradient = 2 - x.array().exp();
        return (2 * x.array() - x.array().exp()).sum();
      },
      Vector::Zero(40));
  constexpr Index count = 2000;
  const Draws draws = draw(skewed, AutoSampler(), count, 0.01, Init::chained);
  CHECK_LT(draws.report.gradient_evals,
           draw(skewed, Nuts(), count, 0.01, Init::chained).report.gradient_evals);
  const auto cdf = [](double x) { return 1 - (1 + std::exp(x)) * std::exp(-std::exp(x)); };
  CHECK_LT(cdf_gap(draws.values.reshaped(), cdf), cdf_gap_bound(0, draws.values.size() / 2));
  // The tolerance allows a correlation of 0.14, of the distances from the centre too.
  const Eigen::ArrayXXd sizes = (draws.values.unaryExpr(cdf).array() - 0.5).abs() - 0.25;
  CHECK_LT((sizes.leftCols(count - 1) * sizes.rightCols(count - 1)).mean(),
           0.14 * sizes.square().mean());
}

TEST_CASE("a funnel is right, or warned of") {
  check_right_or_warned(funnel(4), 0, [](double v) { return standard_cdf(v / 3); }, 8, 500);
}

TEST_CASE("a curved ridge is followed to its ends, or warned of") {
  for (const double width : {0.2, 1.0, 4.0}) {
    CAPTURE(width);
    check_right_or_warned(banana(width), 0, standard_cdf, 12, 1500);
  }
}

TEST_CASE("a centred hierarchy is right, or warned of") {
  const Vector observed{{2.1, -0.4, 0.9, 1.3, -1.2}};  // With a noise of 1.
  const DeclaredPotential centred([&](Parameters& p) {
    const Var spread = p.scalar("spread", HalfCauchy());
    const VarVector effects = p.vector("effect", observed.size());
    Var total = -0.5 * (effects - observed).squaredNorm();
    for (const Var& effect : effects) total += log_gaussian(effect, 0, spread);
    return total;
  });
  // With the effects integrated out, each observation is N(0, 1 + spread^2).
  const Custom marginal(1, HalfCauchy(), [&](const Vector& x, Vector& /*gradient*/) {
    const double variance = 1 + std::exp(2 * x[0]);
    return (observed.squaredNorm() / variance + 5 * std::log(variance)) / 2;
  });
  check_right_or_warned(centred, 0, quadrature(marginal, -20, 10), 8, 400);
}

TEST_CASE("a curved ridge slows an unadjusted chain") {
  // The curvature at the mode would make a hundred steps look enough.
  CHECK(draw(banana(0.2), Ula({.max_steps = 500}), 5).report.over_budget == 5);
}

TEST_CASE("trajectories stop at the edge of the support, with no warning and no search") {
  const LogDensity half(
      [](const Vector& x, Vector& gradient) {
        gradient = -x;
        return x[0] > 0 ? -x.squaredNorm() / 2 : -infinity;
      },
      Vector::Ones(3));
  const Draws draws = draw(half, Nuts(), 2000, 1e-3, Init::chained);
  CHECK_LT(cdf_gap(draws.values.row(0), [](double x) { return 2 * standard_cdf(x) - 1; }),
           cdf_gap_bound(1e-3, 2000));
  CHECK(draws.report.findings().empty());
  CHECK(draws.report.divergent_trajectories == 0);
  // Dividing a step to the finest level would take thousands.
  CHECK_LT(draws.report.gradient_evals, 200 * draws.report.steps);
}

TEST_CASE("edges of the support do not shrink the step of a glide") {
  const LogDensity corner(
      [](const Vector& x, Vector& gradient) {
        gradient = -x;
        return x.minCoeff() > -1 ? -x.squaredNorm() / 2 : -infinity;
      },
      Vector::Zero(4));
  const auto cdf = [](double x) { return 1 - standard_cdf(-x) / standard_cdf(1); };
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Draws draws = draw(corner, AutoSampler(), 1000, 1e-3, Init::chained, seed);
    CHECK_LT(cdf_gap(draws.values.row(0), cdf), cdf_gap_bound(1e-3, 1000));
    CHECK_LT(draws.report.gradient_evals, 100 * draws.report.steps);
  }
}

TEST_CASE("a cliff that no step resolves is a finding") {
  const LogDensity stepped(
      [](const Vector& x, Vector& gradient) {
        gradient = -x;
        return -x.squaredNorm() / 2 - (x[0] > 1 ? 5 : 0);
      },
      Vector::Zero(2));
  const std::vector<Finding> findings = draw(stepped, Nuts(), 20).report.findings();
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].kind == Finding::Kind::divergent_trajectories);
  CHECK_CONTAINS(findings[0].text, "check_gradient");
}

TEST_CASE("under a flat prior, modes get their weights from any starting points") {
  // In each coordinate, equal modes at 0 and 2. Most starts are nearer to the first.
  const LogDensity pairs(
      [](const Vector& x, Vector& gradient) {
        double total = 0;
        for (Index j = 0; j < x.size(); ++j) {
          const double low = -50 * square(x[j]);
          const double high = -50 * square(x[j] - 2);
          gradient[j] = -100 * (x[j] - 2 * sigmoid(high - low));
          total += log_add_exp(low, high);
        }
        return total;
      },
      Vector::Zero(3));
  const Draws draws = draw(pairs, AutoSampler(), 4000, 1e-3, Init::chained);
  for (const auto values : draws.values.rowwise()) {
    CHECK_NEAR((values.array() > 1).cast<double>().mean(), 0.5, 2 / std::sqrt(4000));
  }
}
