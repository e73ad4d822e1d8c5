// Unadjusted samplers on small posteriors that are steep on one side and flat on the other.

#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// A Poisson regression on one positive feature, whose counts are all 0.
class NoCounts final : public IidPriorPotential {
 public:
  explicit NoCounts(Rng& rng) : IidPriorPotential(1, Gaussian({.std = 3})), features_(8) {
    for (double& feature : features_) feature = rng.uniform(0.1, 2);
  }

  Index size() const override { return features_.size(); }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override {
    double energy = 0;
    for (const Index i : batch) {
      const double rate = std::exp(features_[i] * x[0]);
      energy += rate;
      gradient[0] += features_[i] * rate;
    }
    return energy;
  }
  PotentialTraits traits() const override { return {.log_concave = true}; }

 private:
  Vector features_;
};

void check_unadjusted(const Potential& potential, Rng& rng) {
  constexpr Index count = 1500;
  constexpr double tolerance = 0.005;
  const auto cdf = quadrature(potential, -60, 60);
  for (const char* name : {"ula", "sgld", "svrg_ld", "sarah_ld", "underdamped"}) {
    for (const Init init : {Init::cold, Init::chained}) {
      INFO(std::string(name), init == Init::cold ? ", cold" : ", chained");
      const Vector draws =
          draw(potential, make_sampler(name), count, tolerance, init, rng()).values.row(0);
      CHECK_LT(cdf_gap(draws, cdf), cdf_gap_bound(tolerance, count));
      // A gap says little of the far tail. Twice its share would cost 0.004 of divergence, and the
      // standard error of that share is 0.004.
      CHECK_LT(((draws.unaryExpr(cdf).array() - 0.5).abs() > 0.495).cast<double>().mean(), 0.035);
    }
  }
}

}  // namespace

TEST_CASE("unadjusted samplers draw a logistic regression on a few nearly separable rows") {
  for_each_seed(2, [](Rng& rng) {
    for (const Index rows : {4, 12, 40}) {
      CAPTURE(rows);
      LogisticPotential potential(1, Gaussian({.std = 5}));
      for (Index i = 0; i < rows; ++i) {
        const double feature = rng.normal();
        potential.add(Vector::Constant(1, feature), rng.uniform() < sigmoid(8 * feature));
      }
      check_unadjusted(potential, rng);
    }
  });
}

TEST_CASE("unadjusted samplers draw the rate of counts, and of clicks, that are nearly all 0") {
  for_each_seed(1, [](Rng& rng) {
    check_unadjusted(NoCounts(rng), rng);
    BernoulliArm arm(Beta({0.5, 1}));
    for (int i = 0; i < 12; ++i) arm.add(i == 0 ? 1 : 0);
    check_unadjusted(arm, rng);
  });
}
