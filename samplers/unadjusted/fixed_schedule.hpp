#pragma once

#include <lapsrl/samplers/langevin_options.hpp>
#include <lapsrl/samplers/unadjusted/plan.hpp>

namespace lapsrl::detail {

/// Equal steps on `size` observations, with B = m = sqrt(n) unless the options say otherwise.
Plan constant_plan(const LangevinOptions& options, Index size, double step, Index steps);

/// The options' step_size and steps, exactly.
Plan fixed_plan(const LangevinOptions& options, Index size);

}  // namespace lapsrl::detail
