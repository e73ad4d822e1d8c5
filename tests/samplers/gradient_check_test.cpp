#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/models/autodiff_potential.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/samplers/gradient_check.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

std::string problems(const Potential& potential) {
  std::string all;
  for (const std::string& problem : check_gradient(potential).problems) all += problem + "\n";
  return all;
}

/// The exponential distribution, which leaves its transform to the base class.
struct Exponential : Density {
  Energy energy(double value) const override { return {value, 1}; }
  double draw(Rng& rng) const override { return -std::log(rng.uniform()); }
  double mean() const override { return 1; }
  Support support() const override { return Support::half_line; }
};

struct Poisson {
  template <class T>
  T operator()(const std::array<T, 2>& parameters, double count) const {
    const T rate = parameters[0] * (1 + parameters[1]);
    return count * log(rate) - rate;
  }
};

}  // namespace

TEST_CASE("the built-in potentials pass the check, under every prior and noise") {
  const Mixture mixture({{{0.3, -1, 0.2}, {0.7, 2, 1}}});
  const std::vector<Distribution> on_line = {Gaussian({5, 1e3}), mixture, StudentT({.dof = 1})};
  std::vector<Distribution> priors = on_line;
  priors.insert(priors.end(),
                {Beta({0.5, 3}), Exponential(), Gamma({3, 2}), LogNormal(), HalfNormal()});
  for (const Distribution& prior : priors) {
    for (const Distribution& noise : on_line) {
      GaussianArm arm(prior, noise);
      for (const double reward : {0.3, -2.0, 1.5}) arm.add(reward);
      CHECK_MESSAGE(problems(arm).empty(), problems(arm));
    }
  }
  BernoulliArm coin(Beta({2, 0.5}));
  LogisticPotential logistic(3, mixture);
  Rng rng(1);
  for (int i = 0; i < 300; ++i) {
    coin.add(i % 3 == 0 ? 1 : 0);
    logistic.add(correlated_features(Vector{{1, 100, 0.01}}, rng), i % 2 == 0);
  }
  CHECK_MESSAGE(problems(coin).empty(), problems(coin));
  CHECK_MESSAGE(problems(logistic).empty(), problems(logistic));
}

TEST_CASE("automatic gradients pass the check, through the transforms") {
  AutoDiffPotential<Poisson, 2> potential({Exponential(), Beta({2, 2})});
  for (const double count : {0, 3, 1}) potential.add(count);
  CHECK_MESSAGE(problems(potential).empty(), problems(potential));
  Vector gradient = Vector::Zero(2);
  // At x = 0 the parameters are 1 and 1/2.
  CHECK_NEAR(potential.likelihood_energy(Vector::Zero(2), Batch::all(3), gradient),
             4.5 - 4 * std::log(1.5), 1e-12);
}

TEST_CASE("the check names each kind of mistake") {
  CHECK_CONTAINS(problems(Custom(2, Gaussian(),
                                 [](const Vector& x, Vector& gradient) {
                                   gradient += Vector{{2 * x[0], 2.001 * x[1]}};
                                   return x.squaredNorm();
                                 })),
                 "in coordinate 1, but differences give");
  CHECK_CONTAINS(problems(Custom(1, Gaussian(),
                                 [](const Vector& x, Vector& gradient) {
                                   gradient = 2 * x;
                                   return x.squaredNorm();
                                 })),
                 "overwrites the gradient");

  struct NoJacobian final : Exponential {
    Energy unconstrained_energy(double z) const override { return {std::exp(z), std::exp(z)}; }
  };
  CHECK_CONTAINS(problems(GaussianArm(NoJacobian(), Gaussian())), "Jacobian");
  CHECK_CONTAINS(problems(GaussianArm(Gaussian(), Gaussian())), "until observations are added");

  struct IgnoresBatch final : IidPriorPotential {
    IgnoresBatch() : IidPriorPotential(1, Gaussian()) {}
    Index size() const override { return 4; }
    double likelihood_energy(const Vector& x, const Batch& /*batch*/,
                             Vector& gradient) const override {
      gradient[0] += 4 * x[0];
      return 2 * x[0] * x[0];
    }
  };
  CHECK_CONTAINS(problems(IgnoresBatch()), "do not add up");

  struct IgnoresWeight final : AutoDiffPotential<Poisson, 2> {
    IgnoresWeight() : AutoDiffPotential({Gamma()}) { add(3); }
    double weighted_energy(const Vector& x, const Batch& batch, double /*weight*/,
                           Vector& gradient) const override {
      return Potential::weighted_energy(x, batch, 1, gradient);
    }
  };
  CHECK_CONTAINS(problems(IgnoresWeight()), "weighted_energy()");
}
