// KL divergence against cost for each sampler, on a regression whose posterior is known.

#include <fmt/format.h>

#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

int main() {
  constexpr Index size = 5000;
  constexpr Index count = 4000;
  const LinearPotential exact = linear_problem(size, Vector{{1, 30, 0.05, 2}});
  // The samplers get values and gradients only, summed observation by observation.
  const Opaque potential(exact, {.log_concave = true});
  const double fitting = fitting_error(exact.dimension(), count);
  fmt::print(
      "KL: of the Gaussian fitted to {} draws, less the {:.4f} that fitting adds.\n"
      "Cost: passes over the {} observations per draw.\n\n",
      count, fitting, size);
  fmt::print(
      "| Sampler | Tolerance | KL, cold | KL, chained | Cost, cold | Cost, chained |\n"
      "| --- | --- | --- | --- | --- | --- |\n");
  for (const std::string& name : adaptive_names) {
    for (const double tolerance : {0.1, 0.01, 0.001}) {
      const Draws cold = draw(potential, make_sampler(name), count, tolerance, Init::cold);
      const Draws chained = draw(potential, make_sampler(name), count, tolerance, Init::chained, 2);
      const auto cost = [](const Draws& draws) {
        return static_cast<double>(draws.report.observation_gradients) / (size * count);
      };
      fmt::print("| `{}` | {} | {:.4f} | {:.4f} | {:.1f} | {:.1f} |\n", name, tolerance,
                 fitted_kl(cold.values, exact) - fitting,
                 fitted_kl(chained.values, exact) - fitting, cost(cold), cost(chained));
    }
  }
}
