#pragma once

#include <lapsrl/samplers/langevin_options.hpp>
#include <lapsrl/samplers/potential.hpp>
#include <lapsrl/samplers/unadjusted/plan.hpp>

namespace lapsrl::detail {

/// L and alpha, from the options or else the potential. Throws InputError if one is unknown.
struct TheoryConstants {
  TheoryConstants(const LangevinOptions& options, const Potential& potential);

  double smoothness;
  double log_sobolev;
};

/// `squared_gradient` is |grad U|^2 at the start. Throws InputError if the plan is over budget.
Plan theory_plan(const LangevinOptions& options, const TheoryConstants& constants,
                 const Potential& potential, double tolerance, double squared_gradient);

}  // namespace lapsrl::detail
