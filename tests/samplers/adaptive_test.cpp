#include <cmath>

#include <boost/math/special_functions/beta.hpp>

#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/samplers/find_mode.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Checks draws from `seen`, which has the posterior of `exact`.
void check_linear(const LinearPotential& exact, const Potential& seen, Owned<Sampler> sampler,
                  Index count, double tolerance = 0.02) {
  const Draws draws = draw(seen, std::move(sampler), count, tolerance);
  CHECK(fitted_kl(draws.values, exact) < fitted_kl_bound(tolerance, exact.dimension(), count));
  CHECK(draws.report.warnings().empty());
}

/// Claims to be a Gaussian of the curvature `promised`, whatever its likelihood.
class Boastful final : public IidPriorPotential {
 public:
  Boastful(Energy (*likelihood)(double), double promised, const Distribution& prior = {})
      : IidPriorPotential(1, prior), likelihood_(likelihood), promised_(promised) {}

  Index size() const override { return 1; }
  double likelihood_energy(const Vector& x, const Batch& /*batch*/,
                           Vector& gradient) const override {
    const Energy energy = likelihood_(x[0]);
    gradient[0] += energy.slope;
    return energy.value;
  }
  PotentialTraits traits() const override { return {.log_concave = true, .quadratic = true}; }
  bool curvature(const Vector& /*x*/, Matrix& hessian) const override {
    hessian(0, 0) = promised_;
    return true;
  }

 private:
  Energy (*likelihood_)(double);
  double promised_;
};

}  // namespace

TEST_CASE("defaults work from no observation to 100,000, in any units") {
  for (const Index size : {0, 1, 3, 10, 100'000}) {
    for (const double unit : {1e-3, 1e3}) {
      const LinearPotential exact = linear_problem(size, Vector{{1, 30, 0.05}}, unit);
      for (const std::string& name : adaptive_names) {
        INFO(name, " with ", size, " observations in units of ", unit);
        check_linear(exact, exact, make_sampler(name), 1000);
      }
    }
  }
}

TEST_CASE("values and gradients are enough, on correlated features whose scales differ by 1e6") {
  const LinearPotential exact = linear_problem(600, Vector{{1e-3, 1, 1e3, 5}});
  for (const std::string& name : adaptive_names) {
    CAPTURE(name);
    check_linear(exact, Opaque(exact), make_sampler(name), 1000);
  }
}

TEST_CASE("variance reduction pays on 100,000 observations") {
  const LinearPotential exact = linear_problem(100'000, Vector{{1, 10}});
  const Opaque summed(exact, {.log_concave = true});
  const auto cost = [&](const std::string& name, Index count) {
    const Draws draws = draw(summed, make_sampler(name), count, 0.002, Init::chained);
    CHECK(fitted_kl(draws.values, exact) < fitted_kl_bound(0.002, 2, count));
    return draws.report.observation_gradients / count;
  };
  const Index full = cost("ula", 30);
  CHECK(cost("svrg_ld", 300) < full / 10);
  CHECK(cost("sarah_ld", 300) < full / 5);
}

TEST_CASE("a batch or an inner loop that the user sets keeps the tolerance") {
  const LinearPotential exact = linear_problem(300, Vector{{1, 2}});
  check_linear(exact, exact, Sgld({.batch_size = 4}), 600);
  check_linear(exact, exact, SvrgLd({.batch_size = 2}), 600);
  check_linear(exact, exact, SarahLd({.batch_size = 4}), 600);
  check_linear(exact, exact, SarahLd({.inner_steps = 50}), 600);
  check_linear(exact, exact, SarahLd({.batch_size = 10, .inner_steps = 30}), 600);
  for (const Estimator gradient : {Estimator::minibatch, Estimator::svrg, Estimator::sarah}) {
    check_linear(exact, exact, Underdamped({.batch_size = 30, .estimator = gradient}), 600);
  }
}

TEST_CASE("a weaker preconditioner costs more steps, and keeps the tolerance") {
  const LinearPotential exact = linear_problem(50, Vector{{1, 3}});
  for (const char* name : {"ula", "mala", "underdamped"}) {
    CAPTURE(name);
    Index previous = 0;
    for (const auto kind :
         {Preconditioning::dense, Preconditioning::diagonal, Preconditioning::none}) {
      const Draws draws = draw(exact, make_sampler(name, {.preconditioner = kind}), 500, 0.02);
      CHECK(fitted_kl(draws.values, exact) < fitted_kl_bound(0.02, 2, 500));
      CHECK(draws.report.steps > std::exchange(previous, draws.report.steps));
    }
  }
}

TEST_CASE("a tighter tolerance gives a smaller divergence") {
  const LinearPotential exact = linear_problem(200, Vector{{1, 2, 3, 4}});
  const Opaque summed(exact, {.log_concave = true});
  for (const char* name : {"ula", "sgld", "svrg_ld", "sarah_ld"}) {
    CAPTURE(name);
    const double loose = fitted_kl(draw(summed, make_sampler(name), 3000, 0.3).values, exact);
    const double tight = fitted_kl(draw(summed, make_sampler(name), 3000, 0.005).values, exact);
    CHECK(loose < fitted_kl_bound(0.3, 4, 3000));
    CHECK(tight < fitted_kl_bound(0.005, 4, 3000));
    CHECK(tight < loose / 2);
  }
}

TEST_CASE("one draw from a start far in the tail is right") {
  LogisticPotential potential(1, Gaussian({.std = 5}));
  Rng rng(3);
  for (int i = 0; i < 40; ++i) {
    const double feature = rng.normal();
    potential.add(Vector::Constant(1, feature), rng.uniform() < sigmoid(3 * feature));
  }
  const auto cdf = quadrature(potential, -5, 25);
  for (const std::string& name : adaptive_names) {
    CAPTURE(name);
    const Owned<Sampler> sampler = make_sampler(name);
    Chain chain;
    Vector draws(1500);
    for (Index k = 0; k < draws.size(); ++k) {
      chain.position = Vector::Constant(1, k % 2 == 0 ? 1e7 : -1e7);
      sampler->draw(potential, 0.002, chain, rng);
      draws[k] = chain.position[0];
    }
    CHECK(cdf_gap(draws, cdf) < cdf_gap_bound(0.002, draws.size()));
  }
}

TEST_CASE("an observation 50 deviations out, and a prior a billion times too wide") {
  GaussianArm outlier(Gaussian(), Gaussian{});
  outlier.add(50);
  GaussianArm vague(Gaussian({.std = 1e9}), Gaussian{});
  vague.add(3);
  for (const std::string& name : adaptive_names) {
    CAPTURE(name);
    CHECK_NEAR(draw(outlier, make_sampler(name), 1000).values.mean(), 25, 0.15);
    CHECK_NEAR(draw(vague, make_sampler(name), 1000).values.mean(), 3, 0.2);
  }
}

TEST_CASE("auto follows a Beta posterior of concentration 0.001") {
  BernoulliArm arm(Beta({0.001, 0.001}));
  for (int i = 0; i < 5; ++i) arm.add(0);
  // The chance itself underflows, so the logit is compared. Far out, its tail is exponential.
  const Draws draws = draw(Opaque(arm, arm.traits()), AutoSampler(), 4000, 1e-3);
  const auto cdf = [](double z) {
    if (z < -100)
      return boost::math::ibeta(0.001, 5.001, sigmoid(-100)) * std::exp(0.001 * (z + 100));
    return boost::math::ibeta(0.001, 5.001, sigmoid(z));
  };
  CHECK(cdf_gap(draws.values.row(0), cdf) < cdf_gap_bound(1e-3, 4000));
  CHECK(draws.report.warnings().empty());
}

TEST_CASE("heavy tails, a cusp, a flat top and a wall") {
  const auto power = [](double exponent) {
    return [exponent](const Vector& x, Vector& gradient) {
      gradient[0] += std::copysign(exponent * std::pow(std::abs(x[0]), exponent - 1), x[0]);
      return std::pow(std::abs(x[0]), exponent);
    };
  };
  const auto nothing = [](const Vector& /*x*/, Vector& /*gradient*/) { return 0.0; };
  const auto wall = [](const Vector& x, Vector& gradient) {
    gradient[0] += 1 - 2 / x[0];
    return x[0] - 2 * std::log(x[0]);  // NaN below 0.
  };
  const Gaussian wide({.std = 10});
  const auto check = [](const Custom& potential, double low) {
    const auto cdf = quadrature(potential, low, 60);
    for (const Init init : {Init::cold, Init::chained}) {
      const Draws draws = draw(potential, AutoSampler(), 4000, 1e-3, init);
      CHECK(cdf_gap(draws.values.row(0), cdf) < cdf_gap_bound(1e-3, 4000));
    }
  };
  check(Custom(1, StudentT({.dof = 2}), nothing), -60);
  check(Custom(1, wide, power(1)), -60);
  check(Custom(1, wide, power(6)), -60);
  check(Custom(1, wide, wall), 0);
}

TEST_CASE("too many parameters for a dense preconditioner") {
  constexpr Index dimension = 400;
  Vector widths(dimension);
  for (Index j = 0; j < dimension; ++j) widths[j] = std::pow(10, -static_cast<double>(j % 5));
  const Vector precisions = widths.cwiseAbs2().cwiseInverse();
  const Custom potential(dimension, Gaussian({.std = 1e3}),
                         [&](const Vector& x, Vector& gradient) {
                           gradient += precisions.cwiseProduct(x);
                           return 0.5 * precisions.dot(x.cwiseAbs2());
                         },
                         {.log_concave = true});
  for (const char* name : {"auto", "nuts", "ula", "mala", "underdamped"}) {
    CAPTURE(name);
    const Draws draws = draw(potential, make_sampler(name), 25, 0.5);
    const Matrix white = draws.values.array().colwise() / widths.array();
    // A KL divergence of 0.5 allows each variance to be off by sqrt(2 / 400).
    CHECK_NEAR(white.cwiseAbs2().mean(), 1,
               std::sqrt(2.0 / dimension) + 4 * std::sqrt(2.0 / (25 * dimension)));
    CHECK(draws.report.warnings().empty());
  }
}

TEST_CASE("the measurements follow data that changes the shape but not the size much") {
  // After 1,000 rows that say nothing of the second weight, one row pins it.
  LinearPotential potential(2, Gaussian(), 1);
  for (int i = 0; i < 1000; ++i) potential.add(Vector{{1, 0}}, 0);
  PosteriorSampler chains(Ula(), Init::chained);
  Rng rng(1);
  Vector x;
  chains.draw(potential, 0.01, rng, x);
  potential.add(Vector{{0, 100}}, 0);
  Matrix draws(2, 1000);
  SamplerReport report;
  for (auto column : draws.colwise()) {
    report += chains.draw(potential, 0.01, rng, x);
    column = x;
  }
  CHECK(fitted_kl(draws, potential) < fitted_kl_bound(0.01, 2, 1000));
  CHECK(report.divergences == 0);
}

TEST_CASE("a divergence is retried with a smaller step, and reported") {
  // A wall beyond 2.6 deviations, which the probes do not reach.
  const auto walled = [](double steepness) {
    return Custom(1, Gaussian(),
                  [=](const Vector& x, Vector& gradient) {
                    const double depth = std::max(std::abs(x[0]) - 2.6, 0.0);
                    gradient[0] += std::copysign(steepness * depth, x[0]);
                    return 0.5 * steepness * depth * depth;
                  },
                  {.log_concave = true});
  };
  const Draws draws = draw(walled(1000), Ula(), 1000);
  CHECK(draws.report.divergences > 0);
  CHECK(draws.values.cwiseAbs().maxCoeff() < 4);
  CHECK_CONTAINS((SamplerReport{.draws = 10, .divergences = 1}.warnings().at(0)), "smaller step");
  const SamplerReport surprised{.draws = 67, .divergences = 3};
  CHECK(surprised.warnings({.adaptive = true}).empty());
  CHECK_CONTAINS(surprised.warnings({.adaptive = false}).at(0), "those draws are wrong");
}

TEST_CASE("a model that gives only NaN is a named error") {
  const Custom broken(2, Gaussian(), [](const Vector&, Vector&) { return std::nan(""); });
  for (const std::string& name : adaptive_names) {
    CHECK_FAILS(draw(broken, make_sampler(name), 1), "NaN or infinite at each of 100 draws");
  }
}

TEST_CASE("a budget that is too small is reported") {
  BernoulliArm arm{Beta()};
  arm.add(1);
  for (const std::string& name : adaptive_names) {
    CAPTURE(name);
    const SamplerReport report = draw(arm, make_sampler(name, {.max_steps = 2}), 10, 1e-6).report;
    CHECK(report.over_budget == 10);
    CHECK_CONTAINS(report.warnings().at(0), "max_steps");
  }
}

TEST_CASE("auto does not trust a false promise of a Gaussian") {
  const Boastful potential([](double x) { return Energy{4 * x * x, 8 * x}; }, 4);  // It is 9.
  CHECK_NEAR(9 * variance(draw(potential, AutoSampler(), 4000, 1e-4).values.row(0)), 1,
             4 * std::sqrt(2.0 / 4000));
}

TEST_CASE("chained draws of an unchanged Gaussian arm are exact, and few take a gradient") {
  constexpr Index count = 20'000;
  GaussianArm arm(Gaussian({.std = 2}), Gaussian());
  PosteriorSampler sampler(AutoSampler(), Init::chained);
  Rng rng(1);
  Vector drawn;
  for (const double reward : {6.0, -9.0}) {
    arm.add(reward);
    const MixtureComponent exact = arm.exact_posterior()[0];
    SamplerReport report;
    Eigen::ArrayXd scores(count);
    for (double& score : scores) {
      report += sampler.draw(arm, 0.01, rng, drawn);
      score = (drawn[0] - exact.mean) / exact.std;
    }
    CHECK_NEAR(scores.mean(), 0, 4 / std::sqrt(count));
    CHECK_NEAR(scores.square().mean(), 1, 4 * std::sqrt(2.0 / count));
    CHECK_NEAR(scores.square().square().mean(), 3, 4 * std::sqrt(96.0 / count));
    CHECK(report.draws == count);
    CHECK(report.accepted == count);
    // Some 2 log(count) draws set a record, and each takes two.
    CHECK(report.gradient_evals < 100);
  }
}

TEST_CASE("auto finds out a promise of a Gaussian that is false only in a tail") {
  const auto wall = [](double x) {
    const double beyond = std::max(x - 2, 0.0);
    return Energy{200 * beyond * beyond, 400 * beyond};
  };
  // The promised Gaussian would put 43 draws there, and the true posterior 0.000001.
  CHECK(draw(Boastful(wall, 1), AutoSampler(), 4000, 0.01, Init::chained).values.maxCoeff() < 2.3);
}

TEST_CASE("every chained draw of a Gaussian coordinate goes through constrain()") {
  const Boastful logarithm([](double /*x*/) { return Energy(); }, 1, LogNormal());
  const Draws draws = draw(logarithm, AutoSampler(), 2000, 0.01, Init::chained);
  const auto cdf = [](double x) { return x > 0 ? std::erfc(-std::log(x) / std::sqrt(2)) / 2 : 0; };
  CHECK_LT(cdf_gap(draws.values.row(0), cdf), cdf_gap_bound(0, 2000));
}

TEST_CASE("so does every draw whose constrain() is the identity only in part") {
  struct Clipped final : Potential {
    Index dimension() const override { return 1; }
    Index size() const override { return 1; }
    double prior_energy(const Vector& x, Vector& gradient) const override {
      gradient += x;
      return x.squaredNorm() / 2;
    }
    double likelihood_energy(const Vector& /*x*/, const Batch& /*batch*/,
                             Vector& /*gradient*/) const override {
      return 0;
    }
    void draw_prior(Rng& rng, Vector& x) const override { rng.fill_normal(x); }
    PotentialTraits traits() const override { return {.log_concave = true, .quadratic = true}; }
    bool curvature(const Vector& /*x*/, Matrix& hessian) const override {
      hessian.setOnes();
      return true;
    }
    void constrain(const Vector& x, std::span<double> parameters) const override {
      parameters[0] = std::max(x[0], 0.0);
    }
  };
  CHECK(draw(Clipped(), AutoSampler(), 1000, 0.01, Init::chained).values.minCoeff() == 0);
}

TEST_CASE("find_mode finds the mean of a Gaussian posterior") {
  const LinearPotential exact = linear_problem(100, Vector{{1e-3, 1, 1e3}});
  Rng rng(1);
  Vector mean(3);
  exact.exact_mean(mean);
  SamplerReport cost;
  const Target target(exact, cost);
  CHECK(target.at(find_mode(Opaque(exact), rng)).energy < target.at(mean).energy + 1e-3);
}
