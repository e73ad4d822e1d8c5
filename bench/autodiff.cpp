// What a derived gradient costs beside a written one, as an agent calls it and as run_sampling()
// compiles it, on a logistic regression of 200 weights.

#include <fmt/format.h>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/declared_potential.hpp>
#include <lapsrl/models/gradient_potential.hpp>
#include <lapsrl/samplers/target.hpp>

#include "bench/stopwatch.hpp"

using namespace lapsrl;

namespace {

constexpr Index weights = 200;

struct Row {
  Vector features;
  double label = 0;
};

struct Written {
  double operator()(const Vector& w, const Row& row, Vector& gradient) const {
    const double odds = row.features.dot(w);
    gradient += (row.label - sigmoid(odds)) * row.features;
    return row.label * odds - softplus(odds);
  }
};

struct Derived {
  Var operator()(Parameters& p, const std::vector<Row>& rows) const {
    const VarVector w = p.vector("w", weights, Gaussian());
    Var total;
    for (const Row& row : rows) {
      const Var odds = row.features.dot(w);
      total += row.label * odds - softplus(odds);
    }
    return total;
  }
};

double microseconds(const Potential& potential, const Vector& x) {
  constexpr int calls = 100;
  SamplerReport cost;
  const Target target(potential, cost);
  ChainState state{.x = x};
  return 1e6 / bench::rate_of(calls, [&] {
           for (int k = 0; k < calls; ++k) target.evaluate(state);
         });
}

}  // namespace

int main() {
  GradientPotential<Written, Row> written{std::vector<Distribution>(weights)};
  DeclaredPotential<Derived, Row> derived;
  Rng rng(1);
  Vector x(weights);
  fmt::print("| Rows | Written | Derived | Compiled |\n| --- | --- | --- | --- |\n");
  for (const Index rows : {100, 1000, 10'000}) {
    while (written.size() < rows) {
      rng.fill_normal(x);
      written.add({x, rng.uniform() < 0.5 ? 1.0 : 0.0});
      derived.add({x, rng.uniform() < 0.5 ? 1.0 : 0.0});
    }
    fmt::print("| {} | {:.0f} µs | {:.0f} µs | {:.0f} µs |\n", rows, microseconds(written, x / 20),
               microseconds(derived, x / 20), microseconds(*derived.compiled(rng), x / 20));
  }
}
