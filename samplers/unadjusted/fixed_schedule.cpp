#include <cmath>

#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {

Plan constant_plan(const LangevinOptions& options, Index size, double step, Index steps) {
  const auto root = static_cast<Index>(std::ceil(std::sqrt(static_cast<double>(size))));
  return {.steps = steps,
          .first_step = step,
          .momentum = options.momentum.value_or(0),
          .batch_size = options.batch_size.value_or(root),
          .inner_steps = options.inner_steps.value_or(root)};
}

Plan fixed_plan(const LangevinOptions& options, Index size) {
  // A preconditioner is the inverse curvature of F = U / n, which makes the two factors of n
  // cancel.
  const bool plain = options.preconditioner == Preconditioning::none;
  const double step = *options.step_size / (plain ? static_cast<double>(size) : 1);
  return constant_plan(options, size, step, *options.steps);
}

}  // namespace lapsrl::detail
