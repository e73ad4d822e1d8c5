// The yields of six plots, each measured with a known error, that share a mean and a spread.

#include <iostream>

#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>
#include <lapsrl/models/declared_potential.hpp>

using namespace lapsrl;

int main() {
  const Vector yields{{5.1, 3.2, 6.4, 4.8, 2.9, 5.5}};
  const Vector errors{{0.8, 1.1, 1.4, 0.6, 1.0, 0.9}};

  const DeclaredPotential posterior([&](Parameters& p) {
    const Var mean = p.scalar("mean");  // A flat prior.
    const Var spread = p.scalar("spread", HalfCauchy({.scale = 2}));
    const VarVector plots = p.vector("plot", yields.size());
    p.derived("gap", plots.maxCoeff() - plots.minCoeff());
    Var total;
    for (Index i = 0; i < plots.size(); ++i) {
      total += log_gaussian(plots[i], mean, spread) + log_gaussian(yields[i], plots[i], errors[i]);
    }
    return total;
  });

  const SamplingResult fit = run_sampling(posterior, {.seed = 1, .chains = 4, .draws = 250});
  for (const ParameterDraws& one : fit.parameters) {
    std::cout << one.name << ": mean " << one.mean << ", R-hat " << one.diagnostics.rhat.value_or(0)
              << '\n';
  }
  for (const std::string& warning : fit.warnings()) std::cerr << warning << '\n';
}
