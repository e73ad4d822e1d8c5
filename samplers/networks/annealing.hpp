#pragma once

#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/networks/running_preconditioner.hpp>

namespace lapsrl::detail {

/// The least default budget of a draw on a network.
inline constexpr Index annealing_steps = 3000;

struct Annealing {
  Integrator integrator = Integrator::underdamped;
  Estimator estimator = Estimator::minibatch;
  /// 1 to sample, and 0 to find a mode.
  double temperature = 1;
  double momentum = 0.97;
  /// One that lasts from cycle to cycle, if there is one.
  RunningPreconditioner* preconditioner = nullptr;
};

/// The adaptive schedule on a network, where no number of steps is known to reach a
/// tolerance. It spends its budget in two phases. First large steps travel, under a diagonal
/// preconditioner from the gradient's running size, which keeps them stable. Then the
/// preconditioner is held and the step falls, which removes the excess temperature from the
/// batches' noise. A Metropolis integrator adjusts the second phase only.
///
/// Throws NumericalError if the chain still diverges after some retries with smaller steps.
void anneal(const Target& target, const Annealing& kind, const LangevinOptions& options, Vector& x,
            Rng& rng);

/// The Langevin::Method that does so with a sampler's own integrator and estimator.
void draw_annealed(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
                   Rng& rng);

/// That of `auto`. Steps alone would leave a chained draw much as it was wherever the data says
/// little, and so explore less than a cold start. So the last draw is first mixed with the prior,
/// and what is left of the fit saves a part of the default budget.
void draw_reannealed(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
                     Rng& rng);

/// Moves `x` towards a mode of a network's potential that has data, by the steps that `auto` takes
/// on it, without their noise. Throws NumericalError if they diverge.
void train(const Potential& potential, Vector& x, Rng& rng);

}  // namespace lapsrl::detail
