#include <algorithm>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/networks/paced_chain.hpp>

namespace lapsrl::detail {
namespace {

void run_cycle(const Target& target, Annealing kind, LangevinOptions options, Index unseen,
               Vector& x, Rng& rng) {
  constexpr Index least_steps = 50;
  const Index earned = target.traits().steps_per_observation * unseen;
  if (!options.max_steps) options.max_steps = std::clamp(earned, least_steps, annealing_steps);
  if (!options.batch_size) options.batch_size = 64;
  kind.momentum = 0.9;  // A velocity must not outlast the cooling of a short cycle.
  anneal(target, kind, options, x, rng);
}

}  // namespace

void PacedChain::draw(const Langevin& sampler, const Target& target, double /*tolerance*/,
                      Chain& chain, Rng& rng) {
  if (!preconditioner_ || !chain.is_last_draw)
    prepare(sampler, prior_widths(target.potential(), rng));
  Annealing kind{.preconditioner = &*preconditioner_};
  if (sampler.setup().automatic != true) {
    kind.integrator = sampler.integrator();
    kind.estimator = sampler.estimator();
  }
  const Index unseen = target.size() - (chain.is_last_draw ? size_ : 0);
  run_cycle(target, kind, sampler.options(), unseen, chain.position, rng);
  size_ = target.size();
}

// Its memory spans several cycles. Otherwise the weights that only rare events bear on would take
// large steps between those, and forget them.
void PacedChain::prepare(const Langevin& sampler, Vector widths) {
  preconditioner_.emplace(std::move(widths), 500,
                          sampler.options().preconditioner == Preconditioning::none);
}

void PacedChain::persist(Archive& archive, const Langevin& sampler, Index dimension) {
  if (!preconditioner_) prepare(sampler, Vector::Ones(dimension));
  archive("preconditioner", *preconditioner_);
  archive("size", size_);
}

void train_paced(const Target& target, Index unseen, Vector& x, Rng& rng) {
  run_cycle(target, {.temperature = 0}, {}, unseen, x, rng);
}

void train_paced(const Potential& potential, Index unseen, Vector& x, Rng& rng) {
  SamplerReport cost;
  train_paced(Target(potential, cost), unseen, x, rng);
}

}  // namespace lapsrl::detail
