#pragma once

#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl::detail {

/// The least default budget of a draw from a rugged potential.
inline constexpr Index annealing_steps = 3000;

struct Annealing {
  Integrator integrator = Integrator::underdamped;
  Estimator estimator = Estimator::minibatch;
  /// 1 to sample, and 0 to find a mode.
  double temperature = 1;
};

/// The adaptive schedule on a rugged potential, where no number of steps is known to reach a
/// tolerance. It spends its budget in two phases. First large steps travel, under a diagonal
/// preconditioner that follows the gradient's running size and so keeps them stable. Then the
/// preconditioner is held and the step falls, which removes the heat of the batches' noise.
/// A Metropolis integrator adjusts the second phase only.
///
/// Throws NumericalError if the chain still diverges after some retries with smaller steps.
void anneal(const Target& target, const Annealing& kind, const LangevinOptions& options, Vector& x,
            Rng& rng);

/// The same as `auto` does it, from `x` at an earlier draw. Steps alone would leave it much as it
/// was wherever the data says little, and so explore less than a cold start. So `x` is first mixed
/// with the prior, and what is left of the fit saves a part of the default budget.
void reanneal(const Target& target, LangevinOptions options, Vector& x, Rng& rng);

/// Moves `x` towards a mode of a rugged potential that has data, by the steps that `auto` takes on
/// it, without their noise. Throws NumericalError if they diverge.
void train(const Potential& potential, Vector& x, Rng& rng);

}  // namespace lapsrl::detail
