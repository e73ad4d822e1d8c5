#include <lapsrl/samplers/estimators.hpp>

namespace lapsrl {

void GradientEstimator::restart(Estimator kind, Index batch_size, Index inner_steps,
                                const ChainState& start) {
  kind_ = kind;
  batches_.size = batch_size;
  batches_.inner_steps = inner_steps;
  step_ = 0;
  estimate_ = start.gradient;
}

const Vector& GradientEstimator::next(const Target& target, const Vector& x, Rng& rng) {
  const Index k = step_++;
  switch (batches_.size < target.size() ? kind_ : Estimator::full) {
    case Estimator::full:
      detail::full_gradient(target, x, k, estimate_);
      break;
    case Estimator::minibatch:
      detail::minibatch_gradient(target, x, batches_, rng, estimate_);
      break;
    case Estimator::svrg:
      svrg_.update(target, x, k, batches_, rng, estimate_);
      break;
    case Estimator::sarah:
      sarah_.update(target, x, k, batches_, rng, estimate_);
      break;
  }
  return estimate_;
}

}  // namespace lapsrl
