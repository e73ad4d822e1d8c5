#include <algorithm>
#include <cmath>
#include <numeric>

#include <lapsrl/samplers/detail/annealed_chain.hpp>
#include <lapsrl/samplers/detail/curvature.hpp>
#include <lapsrl/samplers/detail/online_chain.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index batch_size = 32;
constexpr double momentum = 0.97;
/// In the preconditioner's units, where the curvature along each axis is about 1.
constexpr double largest_step = 0.05;
/// After annealing, the step and the preconditioner get this many rounds to settle.
constexpr Index settling_rounds = 20;

}  // namespace

void OnlineChain::move_anchor(const Target& target, const Vector& x) {
  target.likelihood(anchor_ = x, Batch::all(target.size()), anchor_gradient_);
  spent_ = 0;
}

void OnlineChain::extend_anchor(const Target& target, const Vector& x) {
  if (!target.traits().append_only || target.size() < size_) return move_anchor(target, x);
  batch_.resize(target.size() - size_);
  std::iota(batch_.begin(), batch_.end(), size_);
  target.likelihood(anchor_, Batch(batch_), part_);
  anchor_gradient_ += part_;
}

void OnlineChain::estimate_gradient(const Target& target, const Vector& x, Rng& rng) {
  spent_ += 2 * batch_size;
  if (spent_ >= target.size()) {
    move_anchor(target, x);
    gradient_ = anchor_gradient_;
  } else {
    batch_.resize(batch_size);
    for (Index& observation : batch_) observation = rng.index(target.size());
    target.likelihood(x, Batch(batch_), gradient_);
    target.likelihood(anchor_, Batch(batch_), part_);
    const double weight = static_cast<double>(target.size()) / batch_size;
    gradient_ = anchor_gradient_ + weight * (gradient_ - part_);
  }
  target.potential().prior(x, gradient_);
}

// Successive gradients differ by their noise, of variance c in all, and by the curvature times the
// step. So one bound on that difference, h |difference|^2 < 1 - momentum^2, keeps both the heat
// 2 h c / (1 - momentum^2) below 1 and the chain stable.
bool OnlineChain::advance(const Target& target, Index steps, Vector& x, Rng& rng) {
  const auto preconditioner =
      Preconditioner::diagonal(widths_.array() * (squares_.array() + 1).rsqrt());
  Vector position = x;
  Vector white(x.size());
  Vector previous(x.size());
  Vector squares = Vector::Zero(x.size());
  double differences = 0;
  integrator_.restart(x.size(), momentum, rng);
  for (Index k = 0; k < steps; ++k) {
    estimate_gradient(target, position, rng);
    squares += gradient_.cwiseProduct(widths_).cwiseAbs2();
    preconditioner.whiten_gradient(gradient_, white);
    if (k > 0) differences += (white - previous).squaredNorm();
    integrator_.advance(position, gradient_, preconditioner, step_, rng);
    white.swap(previous);
  }
  target.report().steps += steps;

  const double heat = step_ * differences / static_cast<double>(steps - 1) / (1 - square(momentum));
  if (!(heat < 100) || !position.allFinite()) {
    step_ /= 8;
    move_anchor(target, x);
    return false;
  }
  step_ = std::min(step_ * std::clamp(std::pow(heat, -0.25), 0.3, 1.2), largest_step);
  squares_ += 0.1 * (squares / static_cast<double>(steps) - squares_);
  x = position;
  return true;
}

void OnlineChain::draw(const Langevin& sampler, const Target& target, Vector& x, Rng& rng) {
  const Index budget = sampler.options().max_steps.value_or(annealing_steps);
  const Index steps = std::max<Index>(budget / 100, 2);
  const bool changed = target.potential().revision() != revision_;
  Index rounds = 1 + (changed ? std::max<Index>(target.size() - size_, 1) : 0);
  if (last_draw_.size() != x.size() || last_draw_ != x || rounds * steps > budget) {
    anneal(target, {}, sampler.options(), x, rng);
    widths_ = prior_widths(target.potential(), rng);
    move_anchor(target, x);
    // The data's curvature is at most of this order, and is learned from there.
    squares_.setConstant(x.size(), static_cast<double>(target.size()));
    step_ = largest_step / static_cast<double>(x.size());
    rounds = settling_rounds;
  } else if (changed) {
    extend_anchor(target, x);
  }
  size_ = target.size();
  revision_ = target.potential().revision();

  constexpr int retries = 8;
  for (int failures = 0; rounds > 0;) {
    if (advance(target, steps, x, rng)) {
      --rounds;
    } else if (++failures > retries) {
      last_draw_.resize(0);
      throw NumericalError(
          "the chain diverged again and again, with ever smaller steps. Standardise the features, "
          "and look for extreme values in the data.");
    }
  }
  last_draw_ = x;
}

}  // namespace lapsrl::detail
