#pragma once

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/langevin_options.hpp>
#include <lapsrl/samplers/unadjusted/plan.hpp>

namespace lapsrl::detail {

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

Plan adaptive_plan(const LangevinOptions& options, Estimator estimator, bool underdamped,
                   const DrawConditions& conditions, double tolerance);

}  // namespace lapsrl::detail
