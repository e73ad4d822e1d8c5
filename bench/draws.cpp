// Our side of the `draws_` rows of scripts/bench, with default options. `draws NAME` prints the
// least bulk effective sample size per second, and the posterior's means for the peers to be
// checked against. `draws NAME data` prints the data for them.

#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>
#include <lapsrl/models/declared_potential.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>

using namespace lapsrl;

namespace {

std::string json(const Vector& values) {
  return fmt::format("[{}]", fmt::join(values.data(), values.data() + values.size(), ", "));
}

/// The median of five seeds, as in peers/draws.py. The time includes the diagnostics.
void measure(const Potential& potential) {
  std::vector<double> rates;
  Vector means(potential.constrained_size());
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const std::clock_t start = std::clock();
    const SamplingResult fit = run_sampling(potential, {.seed = seed}, {}, {.jobs = 1});
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    for (const std::string& warning : fit.warnings()) throw Error(warning);
    double least = infinity;
    for (Index j = 0; j < means.size(); ++j) {
      least = std::min(least, fit.parameters[j].diagnostics.ess_bulk.value_or(0));
      means[j] = fit.parameters[j].mean;
    }
    rates.push_back(least / seconds);
  }
  fmt::print("{{\"rate\": {:.0f}, \"means\": {}}}\n", detail::middle_of(rates), json(means));
}

/// Every two features have the correlation 0.3, and every weight the prior N(0, 1).
void regression(bool wants_data) {
  constexpr Index size = 1000;
  constexpr Index dimension = 25;
  Rng rng(1);
  Vector weights(dimension), row(dimension), labels(size);
  rng.fill_normal(weights);
  weights /= std::sqrt(dimension);
  LogisticPotential potential(dimension, Gaussian());
  std::vector<std::string> rows;
  for (double& label : labels) {
    rng.fill_normal(row);
    row = std::sqrt(0.7) * row.array() + std::sqrt(0.3) * rng.normal();
    label = rng.uniform() < sigmoid(row.dot(weights)) ? 1 : 0;
    potential.add(row, label > 0);
    rows.push_back(json(row));
  }
  if (!wants_data) return measure(potential);
  fmt::print("{{\"features\": [{}], \"labels\": {}}}\n", fmt::join(rows, ", "), json(labels));
}

/// The model of the eight schools, with 50 of them. Its gradient is derived, as the peers' are.
void hierarchy(bool wants_data) {
  constexpr Index groups = 50;
  Rng rng(1);
  Vector effects(groups), errors(groups);
  for (Index j = 0; j < groups; ++j) {
    errors[j] = rng.uniform(9, 18);
    effects[j] = 4 + 6 * rng.normal() + errors[j] * rng.normal();
  }
  if (wants_data)
    return fmt::print("{{\"effects\": {}, \"errors\": {}}}\n", json(effects), json(errors));
  measure(DeclaredPotential([&](Parameters& p) {
    const Var mean = p.scalar("mean", Gaussian({.std = 5}));
    const Var spread = p.scalar("spread", HalfCauchy({.scale = 5}));
    const VarVector offsets = p.vector("offsets", groups, Gaussian());
    Var total;
    for (Index j = 0; j < groups; ++j)
      total -= 0.5 * square((effects[j] - mean - spread * offsets[j]) / errors[j]);
    return total;
  }));
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string name = count == 2 || count == 3 ? arguments[1] : "";
  if (name != "draws_regression" && name != "draws_hierarchy") {
    fmt::print(stderr, "Usage: draws draws_regression|draws_hierarchy [data]\n");
    return 2;
  }
  name == "draws_regression" ? regression(count == 3) : hierarchy(count == 3);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
