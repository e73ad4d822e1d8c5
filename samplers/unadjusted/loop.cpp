#include <lapsrl/samplers/unadjusted/loop.hpp>

namespace lapsrl::detail {

bool UnadjustedLoop::run(const Target& target, Integrator integrator, Estimator estimator,
                         const Plan& plan, const Preconditioner& preconditioner,
                         const ChainState& start, double blow_up, Vector& x, Rng& rng) {
  x = start.x;
  gradients_.restart(estimator, plan.batch_size, plan.inner_steps, start);
  if (integrator == Integrator::underdamped) underdamped_.restart(x.size(), plan.momentum, rng);
  for (Index k = 0; k < plan.steps; ++k) {
    ++target.report().steps;
    const Vector& gradient = gradients_.next(target, x, rng);
    last_squared_gradient_ =
        integrator == Integrator::underdamped
            ? underdamped_.advance(x, gradient, preconditioner, plan.step(k), rng)
            : overdamped_.advance(x, gradient, preconditioner, plan.step(k), rng);
    if (!(last_squared_gradient_ < blow_up)) return false;
  }
  return x.allFinite();
}

}  // namespace lapsrl::detail
