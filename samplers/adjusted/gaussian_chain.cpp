#include <algorithm>

#include <lapsrl/samplers/adjusted/gaussian_chain.hpp>

namespace lapsrl::detail {

bool GaussianChain::draw(const Target& target, double tolerance, Vector& x, Rng& rng) {
  const Potential& potential = target.potential();
  if (revision_ != potential.revision() || hessian_.rows() != x.size()) {
    revision_ = potential.revision();
    hessian_.resize(x.size(), x.size());
    white_.resize(x.size());
    if (!preconditioner_) preconditioner_.emplace();
    if (!potential.curvature(x, hessian_) || !preconditioner_->invert(hessian_)) {
      preconditioner_.reset();
    }
  }
  if (!preconditioner_) return false;

  // From very far out, rounding would spoil the step. Newton steps come nearer first.
  ChainState& state = position_.at(target, x);
  for (int k = 0; k < 8 && state.energy < infinity; ++k) {
    preconditioner_->whiten_gradient(state.gradient, white_);
    if (white_.squaredNorm() < 1e4 * static_cast<double>(x.size())) break;
    white_ = -white_;
    preconditioner_->displace(white_, state.x);
    target.evaluate(state);
  }

  ++target.report().steps;
  const double log_ratio = integrator_.propose(target, state, *preconditioner_, 1, rng);
  if (!(square(log_ratio) < 0.01 * std::min(tolerance, 0.01))) return false;
  integrator_.accept(state);
  ++target.report().proposals;
  ++target.report().accepted;
  x = state.x;
  return true;
}

}  // namespace lapsrl::detail
