#include <lapsrl/samplers/detail/annealed_chain.hpp>
#include <lapsrl/samplers/detail/auto_chain.hpp>
#include <lapsrl/samplers/detail/curvature.hpp>

namespace lapsrl::detail {

void AutoChain::draw(const Langevin& sampler, const Target& target, double tolerance, Vector& x,
                     Rng& rng) {
  const LangevinOptions& options = sampler.options();
  if (target.traits().rugged) {
    if (target.traits().online && options.preconditioner != Preconditioning::none) {
      if (!online_) online_.emplace();
      online_->draw(sampler, target, x, rng);
    } else {
      anneal(target, {}, options, x, rng);
    }
    ++target.report().over_budget;
    return;
  }
  const bool dense = options.preconditioner ? options.preconditioner == Preconditioning::dense
                                            : x.size() <= dense_dimension_limit;
  if (dense && target.traits().quadratic && gaussian_.draw(target, tolerance, x, rng)) return;
  if (!general_) general_.emplace(options);
  general_->draw(sampler, target, tolerance, x, rng);
}

}  // namespace lapsrl::detail
