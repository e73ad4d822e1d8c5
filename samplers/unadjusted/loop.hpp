#pragma once

#include <lapsrl/samplers/estimators.hpp>
#include <lapsrl/samplers/integrators.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {

/// The loop of every unadjusted sampler: an estimator feeding an integrator.
class UnadjustedLoop {
 public:
  /// Runs `plan` from `start` and overwrites `x` with its end. Returns false as soon as the squared
  /// whitened gradient passes `blow_up`, or anything is not finite.
  bool run(const Langevin& sampler, const Target& target, const Plan& plan,
           const Preconditioner& preconditioner, const ChainState& start, double blow_up, Vector& x,
           Rng& rng);

  /// Whitened, before the last step.
  double last_squared_gradient() const { return last_squared_gradient_; }

 private:
  GradientEstimator gradients_;
  OverdampedIntegrator overdamped_;
  UnderdampedIntegrator underdamped_;
  double last_squared_gradient_ = 0;
};

}  // namespace lapsrl::detail
