#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>
#include <lapsrl/samplers/networks/online_chain.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index batch_size = 32;
constexpr double online_momentum = 0.97;
/// After annealing, the preconditioner gets this many rounds to settle.
constexpr Index settling_rounds = 20;

/// At this step, the directions that only the prior bends take a third of advance()'s bound.
double online_step(Index dimension) {
  return std::min(0.05, 0.1 / std::sqrt(static_cast<double>(dimension)));
}

}  // namespace

void OnlineChain::move_anchor(const Target& target, const Vector& x) {
  target.likelihood_energy(anchor_ = x, Batch::all(target.size()), anchor_gradient_);
  spent_ = 0;
}

void OnlineChain::extend_anchor(const Target& target, const Vector& x) {
  if (!target.traits().append_only || target.size() < size_) return move_anchor(target, x);
  batch_.resize(target.size() - size_);
  std::iota(batch_.begin(), batch_.end(), size_);
  target.likelihood_energy(anchor_, Batch(batch_), part_);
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
    target.likelihood_energy(x, Batch(batch_), gradient_);
    target.likelihood_energy(anchor_, Batch(batch_), part_);
    const double weight = static_cast<double>(target.size()) / batch_size;
    gradient_ = anchor_gradient_ + weight * (gradient_ - part_);
  }
  target.potential().prior_energy(x, gradient_);
}

// Successive gradients differ by their noise, of variance c in all, and by the curvature times the
// step. So one bound on that difference, h |difference|^2 < 1 - momentum^2, keeps both the excess
// temperature 2 h c / (1 - momentum^2) below 1 and the chain stable. A chain that new data has left
// far from the posterior is hot already, and the bound grows with its temperature so as not to hold
// it there.
std::optional<double> OnlineChain::advance(const Target& target, Index steps, Vector& x, Rng& rng) {
  const auto dimension = static_cast<double>(x.size());
  const double step = online_step(x.size());
  const Vector scales = widths_.array() * (stiffness_ * shares_.array() + 1).rsqrt();
  const auto preconditioner = Preconditioner::diagonal(scales);
  Vector position = x;
  Vector last(x.size());
  Vector white(x.size());
  Vector previous(x.size());
  Vector squares = Vector::Zero(x.size());
  double differences = 0;
  double moves = 0;
  integrator_.restart(x.size(), online_momentum, rng);
  for (Index k = 0; k < steps; ++k) {
    estimate_gradient(target, position, rng);
    squares += gradient_.cwiseProduct(widths_).cwiseAbs2();
    preconditioner.whiten_gradient(gradient_, white);
    if (k > 0) differences += (white - previous).squaredNorm();
    const bool sampled = k % 4 == 0;  // Velocities last far longer than that.
    if (sampled) last = position;
    integrator_.advance(position, gradient_, preconditioner, step, rng);
    if (sampled) moves += (position - last).cwiseQuotient(scales).squaredNorm();
    white.swap(previous);
  }
  target.report().steps += steps;

  const double temperature =
      std::max(moves / std::ceil(static_cast<double>(steps) / 4) / (2 * step * dimension), 1.0);
  const double excess = step * differences / static_cast<double>(steps - 1) /
                        (1 - square(online_momentum)) / temperature;
  // Bounded gradients keep an unstable chain finite, but not cool.
  if (!(excess < 100) || !std::isfinite(temperature + squares.sum()) ||
      (excess > 10 && temperature > 10)) {
    stiffness_ = 8 * (stiffness_ + 1);
    move_anchor(target, x);
    return {};
  }
  stiffness_ = std::max(stiffness_ * std::clamp(std::pow(excess, 0.25), 0.6, 3.0), 0.01);
  if (squares.mean() > 0) shares_ += 0.1 * (squares / squares.mean() - shares_);
  x = position;
  return temperature;
}

bool OnlineChain::is_stuck(Index dimension, Index steps) const {
  constexpr Index first_wait = 16;
  if (size_ > batch_size || idle_draws_ < first_wait ||
      !std::has_single_bit(static_cast<std::uint64_t>(idle_draws_))) {
    return false;
  }
  // The variance of a draw's move, as a share of the prior's.
  const double travel =
      2 * online_step(dimension) * square(static_cast<double>(steps)) / (1 + stiffness_);
  return static_cast<double>(idle_draws_) * travel < 1;
}

void OnlineChain::draw(const Langevin& sampler, const Target& target, double /*tolerance*/,
                       Chain& chain, Rng& rng) {
  Vector& x = chain.position;
  const Index budget = sampler.options().max_steps.value_or(annealing_steps);
  const Index steps = std::max<Index>(budget / 100, 2);
  const Index most_rounds = std::max<Index>(budget / steps, 1);
  // Built-in revisions count the rows added and removed.
  const auto changes = static_cast<Index>(
      std::min<std::uint64_t>(target.potential().revision() - revision_, most_rounds));
  Index rounds = 1 + changes;
  idle_draws_ = changes > 0 ? 0 : idle_draws_ + 1;
  if (is_stuck(x.size(), steps)) target.potential().draw_prior(rng, x);
  if (last_draw_.size() != x.size() || last_draw_ != x || rounds > most_rounds) {
    anneal(target, {}, sampler.options(), x, rng);
    widths_ = prior_widths(target.potential(), rng);
    move_anchor(target, x);
    shares_.setOnes(x.size());
    stiffness_ = static_cast<double>(target.size()) * 100;
    rounds = settling_rounds;
  } else if (changes > 0) {
    extend_anchor(target, x);
  }
  size_ = target.size();
  revision_ = target.potential().revision();

  constexpr int retries = 16;
  for (Index round = 0, failures = 0; round < rounds;) {
    if (const std::optional<double> temperature = advance(target, steps, x, rng)) {
      // A hot chain has not yet reached the posterior. Few coordinates can seem hot by chance.
      const bool hot = *temperature > 1.5 + 10 / static_cast<double>(x.size());
      if (++round == rounds && hot && rounds < most_rounds) ++rounds;
    } else if (++failures > retries) {
      last_draw_.resize(0);
      throw NumericalError(
          "the chain diverged again and again, with ever smaller steps. Standardise the features, "
          "and look for extreme values in the data.");
    }
  }
  last_draw_ = x;
}

void OnlineChain::persist(Archive& archive, const Langevin& /*sampler*/, Index dimension) {
  if (archive.loading() ? !archive.has("last draw") : last_draw_.size() == 0) return;
  archive("last draw", last_draw_, dimension);
  archive("widths", widths_, dimension);
  archive("shares", shares_, dimension);
  archive.require(saved::all_positive(widths_) && (shares_.array() >= 0).all(),
                  "a scale is negative");
  archive("stiffness", stiffness_, positive);
  archive("anchor", anchor_, dimension);
  archive("anchor gradient", anchor_gradient_, dimension);
  archive("size", size_);
  archive("revision", revision_);
  archive("spent", spent_);
  archive("idle draws", idle_draws_);
}

}  // namespace lapsrl::detail
