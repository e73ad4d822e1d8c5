#include <cmath>

#include <Eigen/Cholesky>
#include <boost/math/distributions/students_t.hpp>

#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>
#include <lapsrl/models/arms.hpp>
#include <lapsrl/models/declared_potential.hpp>
#include <lapsrl/models/dual.hpp>
#include <lapsrl/models/log_density.hpp>
#include <lapsrl/samplers/ensemble.hpp>
#include <lapsrl/samplers/gradient_check.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Checks a parameter's draws, of which at least half are effective, against `cdf`.
void check_marginal(const SamplingResult& fit, const std::string& name,
                    const std::function<double(double)>& cdf) {
  CAPTURE(name);
  const Matrix& draws = fit[name].draws;
  CHECK_LT(cdf_gap(draws.reshaped(), cdf), cdf_gap_bound(0, draws.size() / 2));
}

double exponential_cdf(double x) { return -std::expm1(-x); }

/// An arm whose rewards are exponential, with a derived mean.
struct Waiting {
  Var operator()(Parameters& p, const std::vector<double>& times) const {
    const Var rate = p.scalar("rate", Gamma());
    p.derived("mean", 1 / rate);
    Var total;
    for (const double time : times) total += log(rate) - rate * time;
    return total;
  }
  static double value(const Vector& parameters) { return parameters[1]; }
};

}  // namespace

TEST_CASE("reverse and forward gradients agree, also where a function is infinitely steep") {
  const auto function = [](const auto& a, const auto& b) {
    return pow(a, b) / (a - b * b) + log_add_exp(a * b, -tanh(a)) * lgamma(b) + sqrt(0 * a + b * 0);
  };
  Dual<2> a(0.7);
  Dual<2> b(1.9);
  a.slopes[0] = b.slopes[1] = 1;
  const Dual<2> forward = function(a, b);
  const Recording recording(2);
  const Var reverse = function(recording.input(0, a.value), recording.input(1, b.value));
  Vector gradient = Vector::Zero(2);
  recording.add_gradient(reverse, gradient);
  CHECK(reverse.value == forward.value);
  CHECK(gradient.isApprox(Vector{{forward.slopes[0], forward.slopes[1]}}));
}

TEST_CASE("gradients pass through Eigen's algebra and every transform") {
  const Matrix features = Matrix::Random(30, 20);
  const DeclaredPotential potential([&](Parameters& p) {
    const VarVector weights = p.vector("weight", 20, StudentT());
    const VarVector shares = p.simplex("share", 3);
    const VarVector cuts = p.ordered("cut", 3);
    const Var scale = p.scalar("scale", {.low = 1}) - p.scalar("shift", {.high = 0});
    const VarVector predictions = features * weights;
    VarMatrix covariance = shares * shares.transpose();
    covariance.diagonal().array() += scale;
    return predictions.array().tanh().sum() - cuts.dot(covariance.llt().solve(cuts));
  });
  CHECK(potential.dimension() == 27);
  CHECK(potential.constrained_size() == 28);
  CHECK(check_gradient(potential).problems == std::vector<std::string>());
}

TEST_CASE("simplex, ordered and bounded parameters have the flat priors that they claim") {
  const DeclaredPotential potential([](Parameters& p) {
    const VarVector shares = p.simplex("share", 3);
    const VarVector pair = p.ordered("pair", 2);
    p.scalar("uniform", {2, 5});
    const Var above = p.scalar("above", {.low = 1});
    const Var below = p.scalar("below", {.high = -1});
    p.derived("sum", shares.sum());
    return -0.5 * pair.squaredNorm() - above + below;
  });
  const SamplingResult fit = run_sampling(potential, {.chains = 2, .draws = 2000});
  for (const char* name : {"share[0]", "share[1]", "share[2]"}) {
    check_marginal(fit, name, [](double x) { return 1 - square(1 - x); });
  }
  check_marginal(fit, "pair[1]", [](double x) { return square(std::erfc(-x / std::sqrt(2)) / 2); });
  check_marginal(fit, "uniform", [](double x) { return (x - 2) / 3; });
  check_marginal(fit, "above", [](double x) { return exponential_cdf(x - 1); });
  check_marginal(fit, "below", [](double x) { return 1 - exponential_cdf(-1 - x); });
  CHECK(fit["sum"].draws.isOnes(1e-12));
  CHECK(fit.warnings() == std::vector<std::string>());
  CHECK_FAILS(fit["total"], "no parameter 'total'");
}

TEST_CASE("half-Cauchy and half-t priors have their distributions, in draws and in energy") {
  for (const double dof : {1.0, 4.0}) {
    const Distribution prior =
        dof == 1 ? Distribution(HalfCauchy({.scale = 2})) : HalfStudentT({dof, 2});
    const auto cdf = [&](double x) {
      return 2 * boost::math::cdf(boost::math::students_t(dof), x / 2) - 1;
    };
    const DeclaredPotential potential([&](Parameters& p) { return 0 * p.scalar("x", *prior); });
    check_marginal(run_sampling(potential), "x", cdf);
    CHECK(check_gradient(potential).passed());
    CHECK_NEAR(prior->energy(3).slope, (dof + 1) * 3 / (4 * dof + 9), 1e-12);
  }
  CHECK_NEAR(HalfStudentT({4, 2}).mean(), 2, 1e-12);
}

TEST_CASE("a declared arm is compared by a derived quantity") {
  const EnvSpec spec = GaussianBandit({.arms = 2}).spec();
  ArmsModel model("waiting", spec, DeclaredPotential<Waiting>());
  for (int i = 0; i < 4; ++i) model.observe({}, 1, {.reward = 2});
  PosteriorSampler chains(AutoSampler(), Init::chained);
  Rng rng(1);
  Vector parameters;
  Vector rates(2000);
  for (double& rate : rates) {
    chains.draw(model, 1e-3, rng, parameters);
    rate = 1 / dynamic_cast<const ArmValues&>(model.world(parameters)).values({})[1];
  }
  CHECK(parameters.size() == 4);
  // The posterior is Gamma(5, 9).
  CHECK_NEAR(rates.mean(), 5.0 / 9, 4 * std::sqrt(5.0 / 81 / 2000));
}

TEST_CASE("a log density that is not well declared is refused by name") {
  const auto declare = [](auto rule) { return DeclaredPotential(rule).dimension(); };
  CHECK_FAILS(declare([](Parameters& /*p*/) { return Var(); }), "must declare a free parameter");
  CHECK_FAILS(declare([](Parameters& p) { return p.scalar("a") + p.scalar("a"); }), "'a' twice");
  CHECK_FAILS(declare([](Parameters& p) { return p.scalar("a", {1, 1}); }), "leave no room");
  CHECK_FAILS(declare([](Parameters& p) { return p.simplex("a", 0).sum(); }), "at least 1");
  const DeclaredPotential fickle([](Parameters& p) {
    const Var a = p.scalar("a");
    return -square(a) - (a > 0 ? square(p.scalar("b")) : 0);
  });
  CHECK_FAILS(run_sampling(fickle), "the same parameters");
  const DeclaredPotential flat([](Parameters& p) { return -square(p.scalar("a")); });
  CHECK_FAILS(draw(flat, Ensemble(), 1), "no draws from its prior");
}

TEST_CASE("a bare log density is sampled from a start in any units") {
  const auto narrow = [](const Vector& x, Vector& gradient) {
    gradient[0] = 1 / x[0] - 1 / (1e-6 - x[0]);
    return std::log(x[0]) + std::log(1e-6 - x[0]);
  };
  const SamplingResult fit = run_sampling(LogDensity(narrow, Vector{{1e-7}}));
  check_marginal(fit, "x[0]", [](double x) { return square(1e6 * x) * (3 - 2e6 * x); });
  CHECK_FAILS(LogDensity(narrow, Vector{{1}}), "NaN or infinite");
}

TEST_CASE("an improper posterior is an error that names a coordinate") {
  for (const double weight : {0.0, 1.0}) {
    const DeclaredPotential improper([&](Parameters& p) {
      const VarVector x = p.vector("x", 2);
      return -square(weight * x[0] - x[1]);
    });
    for (const std::string name : {"auto", "nuts"}) {
      INFO(name, " with the weight ", weight);
      CHECK_FAILS(draw(improper, make_sampler(name), 1), "improper: coordinate 0");
    }
  }
}
