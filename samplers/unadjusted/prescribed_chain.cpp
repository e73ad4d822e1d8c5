#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/unadjusted/prescribed_chain.hpp>
#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {

const Preconditioner& PrescribedChain::preconditioner(const LangevinOptions& options,
                                                      const Target& target, Rng& rng) {
  if (options.preconditioner == Preconditioning::none) {
    const Index dimension = target.potential().dimension();
    if (identity_.dimension() != dimension) identity_ = Preconditioner::identity(dimension);
    return identity_;
  }
  if (!landscape_) landscape_.emplace(options.preconditioner, 0);
  landscape_->update(target, rng);
  return landscape_->modes()[0].preconditioner();
}

void PrescribedChain::draw(const Langevin& sampler, const Target& target, double tolerance,
                           Chain& chain, Rng& rng) {
  Vector& x = chain.position;
  const LangevinOptions& options = sampler.options();
  const Preconditioner& metric = preconditioner(options, target, rng);
  ChainState& state = position_.at(target, x);
  if (state.energy == infinity) {
    throw NumericalError("the model's energy or gradient is not finite at the chain's start");
  }
  const Potential& potential = target.potential();
  const bool theory = options.schedule == Schedule::theory;
  if (theory && (!constants_ || constants_revision_ != potential.revision())) {
    constants_.emplace(options, potential);
    constants_revision_ = potential.revision();
  }
  const Plan plan =
      theory ? theory_plan(options, *constants_, potential, tolerance, state.gradient.squaredNorm())
             : fixed_plan(options, target.size());

  if (sampler.integrator() == Integrator::metropolis) {
    for (Index k = 0; k < plan.steps; ++k) {
      metropolis_.step(target, state, metric, plan.first_step, rng);
    }
    target.report().steps += plan.steps;
    x = state.x;
    return;
  }
  // A stable chain's squared gradient stays near that of its start, or below 2 d / h.
  white_.resize(x.size());
  metric.whiten_gradient(state.gradient, white_);
  const double usual = white_.squaredNorm() + static_cast<double>(x.size()) / plan.first_step;
  if (!loop_.run(sampler, target, plan, metric, state, 1e10 * usual, x, rng)) {
    x = state.x;
    throw NumericalError(fmt::format(
        "the chain diverged with {} observations: {}, or use the adaptive schedule", target.size(),
        theory ? "raise the sampler's smoothness"
               : fmt::format("lower the sampler's step_size from {}", *options.step_size)));
  }
  // Bounded gradients, or few steps, keep an unstable chain finite. It still shows at the end, in a
  // drift that dwarfs the noise: in a settled chain the two are of one size.
  const double drift_to_noise =
      plan.first_step * loop_.last_squared_gradient() / (2 * static_cast<double>(x.size()));
  if (drift_to_noise > 100) ++target.report().divergences;
}

void PrescribedChain::persist(Archive& archive, const Langevin& sampler, Index dimension) {
  if (archive.loading() && archive.has("landscape"))
    landscape_.emplace(sampler.options().preconditioner, 0);
  if (landscape_) archive("landscape", *landscape_, dimension);
  archive("position", position_, dimension);
}

}  // namespace lapsrl::detail
