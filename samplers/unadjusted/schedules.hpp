#pragma once

// What a schedule makes of a sampler's options, with their defaults filled in, and a tolerance.

#include <algorithm>

#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/measure/mode.hpp>

namespace lapsrl::detail {

/// One draw. Steps are h of integrators.hpp. A chain takes `burn_in` steps of `first_step`; after
/// that, 1 / h grows by `cooling` in each step.
struct Plan {
  Index steps = 1;
  double first_step = 0;
  Index burn_in = 0;
  double cooling = 0;
  double momentum = 0;
  Index batch_size = 1;
  Index inner_steps = 1;
  /// The variance that the estimator adds to each coordinate of the whitened gradient.
  double gradient_noise = 0;
  bool over_budget = false;

  double step(Index k) const {
    return first_step /
           (1 + first_step * cooling * static_cast<double>(std::max<Index>(k - burn_in, 0)));
  }
};

/// Equal steps on `size` observations, with B = m = sqrt(n) unless the options say otherwise.
Plan constant_plan(const LangevinOptions& options, Index size, double step, Index steps);

/// The options' step_size and steps, exactly.
Plan fixed_plan(const LangevinOptions& options, Index size);

/// L and alpha, from the options or else the potential. Throws InputError if one is unknown.
struct TheoryConstants {
  TheoryConstants(const LangevinOptions& options, const Potential& potential);

  double smoothness;
  double log_sobolev;
};

/// `squared_gradient` is |grad U|^2 at the start. Throws InputError if the plan is over budget.
Plan theory_plan(const LangevinOptions& options, const TheoryConstants& constants,
                 const Potential& potential, double tolerance, double squared_gradient);

/// The variance, per whitened coordinate, of a gradient estimate from one observation: of the
/// gradient itself for a minibatch, and otherwise of its change over a unit distance. It is the
/// greatest along a line through the mode's basin, as on a skewed posterior it can be a hundred
/// times as large on the steep side as on the flat one.
double measure_gradient_noise(const Target& target, const Mode& mode, Estimator estimator,
                              Rng& rng);

/// What the adaptive schedule knows of a draw. Curvatures are in units of the greatest.
struct DrawConditions {
  Index dimension = 1;
  Index size = 1;
  double flattest = 1;
  double non_gaussianity = 0;
  /// The rate at which overdamped dynamics gets over barriers and along ridges, where it is known.
  double crossing_rate = infinity;
  /// U at the start, above its minimum.
  double rise = 0;
  /// From measure_gradient_noise().
  double noise = 0;
  Index max_steps = 1;
  /// Multiplies the step; below 1 after a divergence, or near a narrower mode.
  double caution = 1;
};

Plan adaptive_plan(const Langevin& sampler, const DrawConditions& conditions, double tolerance);

}  // namespace lapsrl::detail
