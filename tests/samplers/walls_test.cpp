// What run_sampling() makes of a bare log density: its walls, its units and its gradient.

#include <atomic>

#include <lapsrl/experiment/sample/sampling.hpp>
#include <lapsrl/models/declared_potential.hpp>
#include <lapsrl/models/log_density.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/samplers/guards/gradient_guard.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

using Cdf = std::function<double(double)>;

/// Of the first parameter. Successive draws may be correlated by 0.14, which leaves 3 in 4.
void check_first(const SamplingResult& fit, const Cdf& cdf) {
  const Matrix& draws = fit.parameters[0].draws;
  CHECK_LT(cdf_gap(draws.reshaped(), cdf), cdf_gap_bound(0, 3 * draws.size() / 4));
}

/// Returns the calls of `function` for each draw, with all that goes before the first.
double check_density(const LogDensity::Function& function, const Vector& start, const Cdf& cdf,
                     Rng& rng, PotentialTraits traits = {}) {
  std::atomic<Index> calls = 0;
  const auto counted = [&](const Vector& x, Vector& gradient) {
    ++calls;
    return function(x, gradient);
  };
  const SamplingResult fit = run_sampling(LogDensity(counted, start, traits), {.seed = rng()});
  check_first(fit, cdf);
  return static_cast<double>(calls) / static_cast<double>(fit.parameters[0].draws.size());
}

LogDensity::Function exponentials(double unit, double outside) {
  return [=](const Vector& x, Vector& gradient) {
    if (x.minCoeff() < 0) return outside;
    gradient.fill(-1 / unit);
    return -x.sum() / unit;
  };
}

/// A standard Gaussian where `holds`.
LogDensity::Function gaussian_where(auto holds, double outside = -infinity) {
  return [=](const Vector& x, Vector& gradient) {
    gradient = -x;
    return holds(x) ? -x.squaredNorm() / 2 : outside;
  };
}

LogDensity::Function uniform_where(auto holds, double outside = -infinity) {
  return [=](const Vector& x, Vector& /*gradient*/) { return holds(x) ? 0 : outside; };
}

}  // namespace

TEST_CASE("bounds that were not declared cost tens of gradients a draw, in any units") {
  for_each_seed(1, [](Rng& rng) {
    for (const double outside : {-infinity, -1e18, -1e4}) {
      CAPTURE(outside);
      for (const double unit : {1e-6, 1.0, 1e6}) {
        CAPTURE(unit);
        const auto cdf = [=](double x) { return -std::expm1(-x / unit); };
        for (const double start : {0.0, unit}) {
          CHECK_LT(check_density(exponentials(unit, outside), Vector::Constant(3, start), cdf, rng),
                   40);
        }
      }
      const auto in_box = [](const Vector& x) { return x.cwiseAbs().maxCoeff() < 1; };
      const auto flat = [](double x) { return (x + 1) / 2; };
      CHECK_LT(check_density(uniform_where(in_box, outside), Vector::Zero(5), flat, rng), 40);
      const auto cut = [](double x) {
        return (normal_cdf(x) - normal_cdf(-1)) / (normal_cdf(1) - normal_cdf(-1));
      };
      CHECK_LT(check_density(gaussian_where(in_box, outside), Vector::Zero(5), cut, rng), 40);
    }
  });
}

TEST_CASE("a wall that slants or bends loses none of the mass beside it") {
  for_each_seed(1, [](Rng& rng) {
    for (const double outside : {-infinity, -1e18}) {
      CAPTURE(outside);
      const auto in_simplex = [](const Vector& x) { return x.minCoeff() > 0 && x.sum() < 1; };
      const auto beta = [](double x) { return 1 - std::pow(1 - x, 3); };
      CHECK_LT(
          check_density(uniform_where(in_simplex, outside), Vector::Constant(3, 0.2), beta, rng),
          200);
      const auto in_ball = [](const Vector& x) { return x.norm() < 1; };
      const auto cap = [](double x) { return (2 + 3 * x - x * x * x) / 4; };
      CHECK_LT(check_density(uniform_where(in_ball, outside), Vector::Constant(3, 0.2), cap, rng),
               100);
      // The mode is on the wall, and the first coordinate is the greater of two Gaussians.
      const auto is_ordered = [](const Vector& x) { return x[0] > x[1]; };
      const auto greater = [](double x) { return square(normal_cdf(x)); };
      for (const bool log_concave : {false, true}) {
        CHECK_LT(check_density(gaussian_where(is_ordered, outside), Vector{{1, 0}}, greater, rng,
                               {.log_concave = log_concave}),
                 100);
      }
    }
    const auto in_ell = [](const Vector& x) {
      return x.minCoeff() > 0 && x.minCoeff() < 1 && x.maxCoeff() < 2;
    };
    const auto stairs = [](double x) { return (x + std::min(x, 1.0)) / 3; };
    check_density(uniform_where(in_ell), Vector{{0.5, 1.5}}, stairs, rng);
  });
}

TEST_CASE("an unadjusted sampler draws within bounds, and refuses any other wall") {
  const auto ula = [] { return Ula(); };
  const SamplingResult fit =
      run_sampling(LogDensity(exponentials(1, -1e18), Vector::Ones(2)), {}, ula);
  CHECK_LT(cdf_gap(fit.parameters[0].draws.reshaped(), [](double x) { return -std::expm1(-x); }),
           cdf_gap_bound(0.01, 3000));
  const LogDensity ordered(gaussian_where([](const Vector& x) { return x[0] > x[1]; }, -1e18),
                           Vector{{1, 0}});
  CHECK_FAILS(run_sampling(ordered, {}, ula), "ends at a wall");
}

TEST_CASE("a log density is called only within the bounds that it declares") {
  const std::vector<Bounds> bounds = {{.low = 2, .high = 5}, {.low = 1e6}, {.high = 0}, {}};
  std::atomic<Index> strays = 0;
  const auto density = [&](const Vector& x, Vector& gradient) {
    for (Index j = 0; j < x.size(); ++j) strays += bounds[j].contains(x[j]) ? 0 : 1;
    gradient << 1 / (x[0] - 2), -1, 1e6, -x[3];
    return std::log(x[0] - 2) - (x[1] - 1e6) + 1e6 * x[2] - square(x[3]) / 2;
  };
  const LogDensity potential(density, Vector{{3, 2e6, -1, 0}}, {}, bounds);
  const SamplingResult fit = run_sampling(potential);
  check_first(fit, [](double x) { return square((x - 2) / 3); });
  CHECK_NEAR(fit.parameters[1].mean - 1e6, 1, 4 / std::sqrt(3000));
  CHECK_NEAR(fit.parameters[2].mean * 1e6, -1, 4 / std::sqrt(3000));
  CHECK(strays == 0);
  CHECK_FAILS(LogDensity(density, Vector{{2, 2e6, -1, 0}}, {}, bounds),
              "parameter 0 starts at 2, which is not strictly between its bounds 2 and 5");
  CHECK_FAILS(LogDensity(density, Vector{{3}}, {}, bounds), "there are 4");
}

TEST_CASE("a start outside the support, and a flat half line, are errors") {
  CHECK_FAILS(LogDensity(exponentials(1, -1e18), -Vector::Ones(2)), "outside its support");
  const auto in_strip = [](const Vector& x) { return x.minCoeff() > 0 && x[0] < 1; };
  CHECK_FAILS(run_sampling(LogDensity(uniform_where(in_strip), Vector::Constant(2, 0.5))),
              "improper");
}

TEST_CASE("a flat prior's parameters may be of any size, and far from the start") {
  for_each_seed(1, [](Rng& rng) {
    for (const double unit : {1e-6, 1.0, 1e6}) {
      CAPTURE(unit);
      const auto logistic = [=](const Vector& x, Vector& gradient) {
        const Eigen::ArrayXd z = x.array() / unit - 1e6;
        gradient = -(z / 2).tanh() / unit;
        return -(z.unaryExpr(&softplus) + (-z).unaryExpr(&softplus)).sum();
      };
      check_density(
          logistic, Vector::Zero(3), [=](double x) { return sigmoid(x / unit - 1e6); }, rng);

      // The start is in one of two modes, which are 200 deviations apart in each coordinate.
      const DeclaredPotential pair([=](Parameters& p) {
        Var near;
        Var far;
        for (const Var& x : p.vector("x", 2)) {
          near -= square(x / unit) / 2;
          far -= square(x / unit - 200) / 2;
        }
        return near > far ? near + log1p(exp(far - near)) : far + log1p(exp(near - far));
      });
      check_first(run_sampling(pair, {.seed = rng()}), [=](double x) {
        return (normal_cdf(x / unit) + normal_cdf(x / unit - 200)) / 2;
      });

      const DeclaredPotential pareto([=](Parameters& p) {
        const Var x = p.scalar("x");
        return x > unit ? -10 * log(x) : Var(-infinity);
      });
      check_first(run_sampling(pareto, {.seed = rng()}),
                  [=](double x) { return 1 - std::pow(x / unit, -9); });
    }
  });
}

TEST_CASE("a slope is no wall, however much steeper than the prior it is") {
  for_each_seed(8, [](Rng& rng) {
    // Unix times in milliseconds, and an intercept.
    LogisticPotential potential(2, Gaussian({.std = 1e6}));
    for (int i = 0; i < 200; ++i) {
      const auto hour = static_cast<double>(rng.index(10));
      potential.add(Vector{{1.7e12 + 3.6e6 * hour, 1}},
                    rng.uniform() < sigmoid(0.3 * (hour - 4.5)));
    }
    SamplerReport cost;
    const Target target(potential, cost);
    CHECK_FALSE(detail::is_walled(target, detail::finite_start(target, rng),
                                  Preconditioner::diagonal(Vector::Constant(2, 1e20))));
    CHECK_NOTHROW(draw(potential, AutoSampler(), 1, 0.01, Init::chained, rng()));
  });
}

TEST_CASE("an energy that is straight up to a kink does not widen the metric") {
  const auto laplace = [](const Vector& x, Vector& gradient) {
    gradient = -x.array().sign();
    return -x.cwiseAbs().sum();
  };
  const auto cdf = [](double x) { return x < 0 ? std::exp(x) / 2 : 1 - std::exp(-x) / 2; };
  for_each_seed(
      1, [&](Rng& rng) { CHECK_LT(check_density(laplace, Vector::Zero(3), cdf, rng), 300); });
}

TEST_CASE("a wrong gradient is refused at the start, and one in single precision is not") {
  const auto scaled = [](auto type, Index dimension, Index wrong, double factor, double unit = 1) {
    const auto density = [=](const Vector& x, Vector& gradient) {
      gradient = -x / square(unit);
      gradient[wrong] *= factor;
      return static_cast<double>(static_cast<decltype(type)>(-1000 - (x / unit).squaredNorm() / 2));
    };
    return LogDensity(density, Vector::Zero(dimension));
  };
  for_each_seed(3, [&](Rng& rng) {
    const SamplingOptions options{.seed = rng(), .chains = 1, .draws = 10};
    for (const double unit : {1e-6, 1.0, 1e6}) {
      CHECK_FAILS(run_sampling(scaled(float(), 3, 0, 0, unit), options),
                  "the gradient is wrong: in parameter 0 (from 0) it is 0");
      CHECK_NOTHROW(run_sampling(scaled(float(), 3, 0, 1, unit), options));
    }
    CHECK_FAILS(run_sampling(scaled(double(), 3, 2, -1), options), "parameter 2 (from 0) it is -");
    CHECK_FAILS(run_sampling(scaled(double(), 200, 77, 2), options), "parameter 77");
    const auto deep = [](const Vector& x, Vector& /*gradient*/) { return -1e9 - x.squaredNorm(); };
    CHECK_FAILS(run_sampling(LogDensity(deep, Vector::Zero(2)), options), "it is 0");
    const auto kinked = [](const Vector& x, Vector& gradient) {
      gradient = -x.array().sign();
      return static_cast<double>(static_cast<float>(-1000 - x.cwiseAbs().sum()));
    };
    CHECK_NOTHROW(detail::require_true_gradient(LogDensity(kinked, Vector::Zero(64)), rng));
  });
}
