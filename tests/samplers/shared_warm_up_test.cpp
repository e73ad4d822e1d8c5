// Chains of run_sampling() that take over the first one's tuning.

#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>
#include <lapsrl/models/declared_potential.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/nuts.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

Var gamma_variables(Parameters& p) { return 0 * p.vector("x", 6, Gamma({.shape = 3})).sum(); }

const std::vector<std::function<Owned<Sampler>()>> tuned_samplers = {[] { return AutoSampler(); },
                                                                     [] { return Nuts(); }};

}  // namespace

TEST_CASE("further chains cost far less than the first, and start at independent draws") {
  const DeclaredPotential potential(gamma_variables);
  constexpr Index chains = 300;
  for (const auto& sampler : tuned_samplers) {
    const SamplingResult one = run_sampling(potential, {.chains = 1, .draws = 1}, sampler);
    const SamplingResult many = run_sampling(potential, {.chains = chains, .draws = 1}, sampler);
    CHECK_LT(many.report.steps, chains * one.report.steps / 4);
    for (const ParameterDraws& x : many.parameters) {
      // Gamma(3, 1) has the mean and the variance 3, and the fourth central moment 45.
      CHECK_NEAR(x.mean, 3, 4 * std::sqrt(3.0 / chains));
      CHECK_NEAR(square(x.std.value_or(0)), 3, 4 * std::sqrt(36.0 / chains));
    }
  }
}

TEST_CASE("chains that share a warm-up do not depend on the number of threads") {
  const DeclaredPotential potential(gamma_variables);
  const auto draws = [&](Index jobs) {
    return run_sampling(potential, {.draws = 20}, {}, {.jobs = jobs})["x[0]"].draws;
  };
  CHECK(draws(1) == draws(3));
}

TEST_CASE("a mode that the first chain has missed still shows in the others") {
  // The descents from one start in eight end in the second mode.
  const DeclaredPotential potential([](Parameters& p) {
    const VarVector x = p.vector("x", 2);
    return log_add_exp(log_gaussian(x[0], -3.5, 0.1), log_gaussian(x[0], 6.5, 0.1)) - square(x[1]);
  });
  constexpr int fits = 200;
  int misses = 0;
  for (std::uint64_t seed = 1; seed <= fits; ++seed) {
    const SamplingResult fit =
        run_sampling(potential, {.seed = seed, .draws = 8}, tuned_samplers[1]);
    if (fit["x[0]"].draws.maxCoeff() < 5 && fit.report.unmixed == 0) ++misses;
  }
  // Four chains make 16 descents, as they would with a warm-up each.
  const double chance = std::pow(7.0 / 8, 16);
  CHECK_LT(misses, fits * chance + 4 * std::sqrt(fits * chance * (1 - chance)));
}
