#include <algorithm>
#include <array>
#include <cmath>

#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/samplers/integrators.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>

namespace lapsrl::detail {
namespace {

constexpr double travelling_share = 0.6;
constexpr double final_step_share = 0.02;
/// How far one gradient of the usual size moves a parameter in all, in widths of its prior. At
/// five times this, the batches' noise carries the weights far outside the prior.
constexpr double pace = 0.02;
constexpr Index default_batch = 32;

/// A network of under 1,024 parameters gets up to four times as many unless it is online, as they
/// cost little and the fit is still gaining.
Index default_steps(const Target& target) {
  if (target.traits().online) return annealing_steps;
  return std::clamp(annealing_steps * 1024 / target.potential().dimension(), annealing_steps,
                    4 * annealing_steps);
}

/// Metropolis steps whose size is tuned, ever more gently, to be accepted half of the time.
void adjust(const Target& target, const Preconditioner& preconditioner, double step, Index steps,
            Vector& x, Rng& rng) {
  MetropolisIntegrator integrator(MetropolisIntegrator::Proposal::euler);
  ChainState state = target.at(x);
  for (Index k = 0; k < steps; ++k) {
    const bool accepted = integrator.step(target, state, preconditioner, step, rng);
    step *= std::exp((accepted ? 1 : -1) / std::sqrt(static_cast<double>(k + 1)));
  }
  target.report().steps += steps;
  x = state.x;
}

/// The energy and its gradient. A paced chain whose steps read only batches cannot afford all the
/// data here either, and estimates them from some that are evenly spread.
ChainState survey(const Target& target, const Annealing& kind, const Vector& x) {
  constexpr Index count = 192;
  if (!target.traits().paced || kind.estimator != Estimator::minibatch || target.size() <= count)
    return target.at(x);
  ChainState state{.x = x};
  state.energy = target.estimate(x, Batch(evenly_spread(target.size(), count)), state.gradient);
  if (!std::isfinite(state.energy)) state.energy = infinity;
  return state;
}

/// Returns false if the chain left the finite numbers.
bool run(const Target& target, const Annealing& kind, const LangevinOptions& options,
         double caution, Vector& x, Rng& rng) {
  const Index steps = options.max_steps.value_or(default_steps(target));
  const auto travelling =
      static_cast<Index>(std::ceil(travelling_share * static_cast<double>(steps)));
  const Index batch = options.batch_size.value_or(default_batch);
  const bool underdamped = kind.integrator == Integrator::underdamped;
  // A fit that no later draw will carry on must travel further, and cool as far.
  const double boldness = underdamped && !target.traits().online && !target.traits().paced ? 2 : 1;
  const double first_step =
      boldness * caution * pace * (underdamped ? (1 - kind.momentum) / 2 : 0.5);

  const ChainState start = survey(target, kind, x);
  if (start.energy == infinity) return false;
  GradientEstimator gradients;
  gradients.restart(kind.estimator, batch,
                    options.inner_steps.value_or(std::max<Index>(target.size() / (2 * batch), 1)),
                    start);
  std::optional<RunningPreconditioner> own;
  RunningPreconditioner& preconditioner =
      kind.preconditioner != nullptr ? *kind.preconditioner
                                     : own.emplace(prior_widths(target.potential(), rng), 100,
                                                   options.preconditioner == Preconditioning::none);
  OverdampedIntegrator plain(kind.temperature);
  UnderdampedIntegrator heavy(kind.temperature);
  heavy.restart(x.size(), kind.momentum, rng);
  for (Index k = 0; k < steps; ++k) {
    const double cooled = static_cast<double>(std::max<Index>(k - travelling, 0)) /
                          static_cast<double>(std::max<Index>(steps - travelling, 1));
    const double step = first_step * std::pow(final_step_share / boldness, cooled);
    if (kind.integrator == Integrator::metropolis && cooled >= 0.5) {
      adjust(target, preconditioner.current(), step, steps - k, x, rng);
      break;
    }
    ++target.report().steps;
    const Vector& gradient = gradients.next(target, x, rng);
    // A short cycle may meet a rare event, such as an end, only as it cools.
    if (k < travelling || target.traits().paced) preconditioner.update(gradient);
    const double squares = underdamped
                               ? heavy.advance(x, gradient, preconditioner.current(), step, rng)
                               : plain.advance(x, gradient, preconditioner.current(), step, rng);
    if (!std::isfinite(squares)) return false;
  }
  // A chain can also blow up within the finite numbers, as saturated units bound the gradient.
  const double energy = survey(target, kind, x).energy;
  return energy < start.energy + 10 * (std::abs(start.energy) + static_cast<double>(x.size()));
}

}  // namespace

void anneal(const Target& target, const Annealing& kind, const LangevinOptions& options, Vector& x,
            Rng& rng) {
  constexpr std::array cautions{1.0, 0.25, 0.06, 0.015, 0.004};
  static_assert(std::ssize(cautions) == divergence_retries + 1);
  const Vector start = x;
  for (const double caution : cautions) {
    if (run(target, kind, options, caution, x, rng)) return;
    ++target.report().divergences;
    x = start;
    if (kind.preconditioner != nullptr) kind.preconditioner->restart();
  }
  throw NumericalError(
      "the chain diverged five times, with ever smaller steps. Test the model with "
      "check_gradient(), and look for extreme values in the data.");
}

void draw_annealed(const Langevin& sampler, const Target& target, double /*tolerance*/,
                   Chain& chain, Rng& rng) {
  anneal(target, {sampler.integrator(), sampler.estimator()}, sampler.options(), chain.position,
         rng);
}

void draw_reannealed(const Langevin& sampler, const Target& target, double /*tolerance*/,
                     Chain& chain, Rng& rng) {
  Vector& x = chain.position;
  LangevinOptions options = sampler.options();
  if (!chain.is_last_draw || target.traits().online) return anneal(target, {}, options, x, rng);
  // Successive draws then differ 0.9 to 1 times as much as cold ones, and fit the data as well.
  constexpr double kept = 0.5;
  const Index steps = default_steps(target) * 4 / 5;
  // With two draws, the mix has the mean and the variance of the prior, whatever those are.
  constexpr double shared = (1 - kept) / 2;
  const double apart = std::sqrt((1 - square(kept)) / 2 - square(shared));
  x *= kept;
  Vector fresh(x.size());
  for (const double weight : {shared + apart, shared - apart}) {
    target.potential().draw_prior(rng, fresh);
    x += weight * fresh;
  }
  options.max_steps = options.max_steps.value_or(steps);
  anneal(target, {}, options, x, rng);
}

void train(const Potential& potential, Vector& x, Rng& rng) {
  SamplerReport cost;
  anneal(Target(potential, cost), {.temperature = 0}, {}, x, rng);
}

}  // namespace lapsrl::detail
