#include <lapsrl/samplers/unadjusted/loop.hpp>

namespace lapsrl::detail {

bool UnadjustedLoop::run(const Langevin& sampler, const Target& target, const Plan& plan,
                         const Preconditioner& preconditioner, const ChainState& start,
                         double blow_up, Vector& x, Rng& rng) {
  x = start.x;
  gradients_.restart(sampler.estimator(), plan.batch_size, plan.inner_steps, start);
  const bool has_momentum = sampler.integrator() == Integrator::underdamped;
  if (has_momentum) underdamped_.restart(x.size(), plan.momentum, rng);
  for (Index k = 0; k < plan.steps; ++k) {
    ++target.report().steps;
    const Vector& gradient = gradients_.next(target, x, rng);
    last_squared_gradient_ =
        has_momentum ? underdamped_.advance(x, gradient, preconditioner, plan.step(k), rng)
                     : overdamped_.advance(x, gradient, preconditioner, plan.step(k), rng);
    if (!(last_squared_gradient_ < blow_up)) return false;
  }
  return x.allFinite();
}

}  // namespace lapsrl::detail
