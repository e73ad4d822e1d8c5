#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/adjusted/auto_chain.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>

namespace lapsrl::detail {

void AutoChain::draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
                     Rng& rng) {
  Vector& x = chain.position;
  const LangevinOptions& options = sampler.options();
  if (target.traits().rugged) {
    if (target.traits().online && options.preconditioner != Preconditioning::none) {
      if (!online_) online_.emplace();
      online_->draw(sampler, target, x, rng);
    } else {
      anneal(target, {}, options, x, rng);
    }
    return;
  }
  // Beyond this, factoring the curvature costs more than trajectories would.
  constexpr Index largest_gaussian = 2048;
  const bool dense = options.preconditioner ? options.preconditioner == Preconditioning::dense
                                            : x.size() <= largest_gaussian;
  if (dense && target.traits().quadratic && gaussian_.draw(target, tolerance, chain, rng)) return;
  if (!general_) general_.emplace(sampler);
  general_->draw(target, tolerance, x, rng);
}

void AutoChain::persist(Archive& archive, const Langevin& sampler, Index dimension) {
  archive("gaussian", gaussian_, dimension);
  if (archive.loading() && archive.has("general")) general_.emplace(sampler);
  if (general_) archive("general", *general_, dimension);
  archive("online", online_, dimension);
}

}  // namespace lapsrl::detail
