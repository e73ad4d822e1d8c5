#include <algorithm>
#include <cmath>

#include <lapsrl/samplers/adjusted/trajectory.hpp>

namespace lapsrl::detail {
namespace {

/// An orbit of N(0, I) takes 2 pi. Lengths in this range leave a coordinate and its square with
/// correlations of about -0.45 and 0.4, and carry a coordinate with a long tail some way along it.
constexpr double shortest_path = 1;
constexpr double longest_path = 5;

}  // namespace

void Trajectory::begin(Span& span, const Phase& point) {
  span.first_momentum = span.last_momentum = span.momentum_sum = point.momentum;
  span.sample = point.state;
  span.log_weight = -point.error;
}

// Appends `next`, and takes its sample with the given chance. Returns false at a U-turn, of the
// whole or of either part with the nearest point of the other.
bool Trajectory::join(Span& span, Span& next, double log_chance, Rng& rng) {
  const auto onward = [](const auto& sum, const Vector& first, const Vector& last) {
    return sum.dot(first) > 0 && sum.dot(last) > 0;
  };
  const bool straight =
      onward(span.momentum_sum + next.momentum_sum, span.first_momentum, next.last_momentum) &&
      onward(span.momentum_sum + next.first_momentum, span.first_momentum, next.first_momentum) &&
      onward(span.last_momentum + next.momentum_sum, span.last_momentum, next.last_momentum);
  if (rng.uniform() < std::exp(log_chance)) swap(span.sample, next.sample);
  span.log_weight = log_add_exp(span.log_weight, next.log_weight);
  span.momentum_sum += next.momentum_sum;
  span.last_momentum.swap(next.last_momentum);
  return straight;
}

// Makes `span` the next 2^depth points. Returns false if they turn back or cannot be reached.
bool Trajectory::grow(Phase& tip, double time, int depth, Span& span, Rng& rng) {
  if (depth == 0) {
    if (!leapfrog_.advance(tip, time)) return false;
    begin(span, tip);
    return true;
  }
  Span& next = spares_[depth - 1];
  return grow(tip, time, depth - 1, span, rng) && grow(tip, time, depth - 1, next, rng) &&
         join(span, next, next.log_weight - log_add_exp(span.log_weight, next.log_weight), rng);
}

Outcome Trajectory::finish(const Target& target, bool moved, double acceptance) const {
  ++target.report().proposals;
  target.report().accepted += moved ? 1 : 0;
  return {moved, leapfrog_.diverged(), acceptance};
}

Outcome Trajectory::isokinetic_path(const Target& target, const Preconditioner& metric, double step,
                                    ChainState& state, Rng& rng) {
  Phase& tip = tips_[0];
  leapfrog_.launch(target, metric, Mechanics::isokinetic, state, tip, rng);
  const double steps = std::round(rng.uniform(shortest_path, longest_path) / step);
  for (auto left = static_cast<Index>(std::clamp(steps, 1.0, double{1 << deepest})); left > 0;
       --left) {
    // A shorter step would meet an edge of the support too, so that must not count as its fault.
    if (!leapfrog_.advance(tip, step)) return finish(target, false, leapfrog_.step_acceptance());
  }
  const bool accepted = rng.uniform() < std::exp(-tip.error);
  if (accepted) swap(state, tip.state);
  return finish(target, accepted, std::exp(-std::abs(tip.error)));
}

Outcome Trajectory::run(const Target& target, const Preconditioner& metric, double step,
                        ChainState& state, Rng& rng) {
  leapfrog_.launch(target, metric, Mechanics::hamiltonian, state, tips_[0], rng);
  tips_[1] = tips_[0];
  begin(whole_, tips_[0]);

  bool forward = true;
  constexpr int deepest_if_inexact = 6;
  const int depths = target.traits().inexact ? deepest_if_inexact : deepest;
  for (int depth = 0; depth < depths; ++depth) {
    if (rng.uniform() < 0.5) {
      forward = !forward;
      whole_.first_momentum.swap(whole_.last_momentum);
    }
    // The new half is favoured over the old, which moves the chain further.
    Span& next = spares_[deepest];
    if (!grow(tips_[forward ? 1 : 0], forward ? step : -step, depth, next, rng)) break;
    if (!join(whole_, next, next.log_weight - whole_.log_weight, rng)) break;
  }
  swap(state, whole_.sample);
  return finish(target, state.x != whole_.sample.x, leapfrog_.step_acceptance());
}

}  // namespace lapsrl::detail
