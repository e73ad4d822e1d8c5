// A sampler that is named for an estimator uses it, whatever the model.

#include <set>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

TEST_CASE("sufficient statistics and tight tolerances do not turn the estimators into ULA") {
  for (const Index rows : {4, 30, 1000}) {
    LinearPotential potential(3, Gaussian(), 1);
    REQUIRE(potential.traits().sufficient_statistics);
    Rng data(1);
    Vector features(3);
    for (Index i = 0; i < rows; ++i) {
      data.fill_normal(features);
      potential.add(features, features.sum() + data.normal());
    }
    for (const double allowed : {1.0, 1e-4}) {
      CAPTURE(rows);
      CAPTURE(allowed);
      std::set<double> ends;
      const auto observations_per_call = [&](Owned<Sampler> kind) {
        PosteriorSampler sampler(std::move(kind), Init::chained);
        Rng rng(2);
        Vector weights;
        sampler.draw(potential, allowed, rng, weights);  // This one also measures the posterior.
        const SamplerReport report = sampler.draw(potential, allowed, rng, weights);
        ends.insert(weights[0]);
        return static_cast<double>(report.observation_gradients) / report.gradient_evals;
      };
      // A call that is answered from sufficient statistics counts as one observation.
      CHECK(observations_per_call(Ula()) == 1);
      CHECK(observations_per_call(Sgld()) > 1.3);
      CHECK(observations_per_call(SvrgLd()) > 1.3);
      CHECK(observations_per_call(SarahLd()) > 1.3);
      CHECK(ends.size() == 4);
    }
  }
}
