#include <algorithm>
#include <cmath>

#include <lapsrl/samplers/adjusted/leapfrog.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

namespace lapsrl::detail {
namespace {

/// A step is divided until Phase::error varies by less than this within it. From 0.5 to 4
/// all do about as well on funnels and ridges; a lower one makes more steps irreversible.
constexpr double most_error = 2;
/// Into at most 2^finest parts, which reach past five deviations down the neck of Neal's funnel.
constexpr int finest = 12;
/// No shorter step mends a jump of the energy.
constexpr int finest_if_inexact = 1;
/// An unstable integration overflows at once. A path that takes this many accurate leapfrog steps
/// first has met the edge of the support, which smaller steps would meet too.
constexpr Index steps_before_wall = 4;

/// Whether `to` is outside the support, or far higher than its gradient can account for.
bool is_beyond_wall(const ChainState& from, const ChainState& to) {
  constexpr double unexplained = 100;  // A convex energy rises by less than its last slope says.
  const double rise = to.energy - from.energy;
  return to.energy == infinity ||
         (rise > wall_height && rise > unexplained * std::abs(to.gradient.dot(to.x - from.x)));
}

}  // namespace

void Leapfrog::launch(const Target& target, const Preconditioner& metric, Mechanics mechanics,
                      const ChainState& state, Phase& start, Rng& rng) {
  target_ = &target;
  metric_ = &metric;
  mechanics_ = mechanics;
  diverged_ = false;
  acceptances_ = 0;
  steps_ = 0;
  const Index dimension = state.x.size();
  start.state = state;
  start.error = 0;
  start.momentum.resize(dimension);
  rng.fill_normal(start.momentum);
  speed_ = std::sqrt(static_cast<double>(dimension - 1));
  if (mechanics == Mechanics::isokinetic) start.momentum *= speed_ / start.momentum.norm();
  whiten_gradient(start);
}

void Leapfrog::whiten_gradient(Phase& point) const {
  point.gradient.resize(point.state.x.size());
  metric_->whiten_gradient(point.state.gradient, point.gradient);
  if (mechanics_ != Mechanics::isokinetic) return;
  point.steepness = point.gradient.norm();
  point.cosine = -point.momentum.dot(point.gradient) / (speed_ * point.steepness);
}

double Leapfrog::kinetic_energy(const Phase& point) const {
  return mechanics_ == Mechanics::hamiltonian ? point.momentum.squaredNorm() / 2 : 0;
}

// The isokinetic kick solves dp/dt = -g + (g . p) p / |p|^2 exactly, with |p|^2 = d - 1.
Leapfrog::Shrinkage Leapfrog::kick(const Phase& from, double time, Phase& to) const {
  if (mechanics_ == Mechanics::hamiltonian || from.steepness == 0) {
    to.momentum = from.momentum - time * from.gradient;
    return {};
  }
  const double sign = std::copysign(1.0, time);
  const double downhill = -sign * speed_ / from.steepness;
  const double cosine = sign * from.cosine;
  const double turn = std::abs(time) / speed_ * from.steepness;
  const double kept = turn == from.turn ? from.kept : std::exp(-turn);
  const double total = 1 + cosine + (1 - cosine) * square(kept);
  const double old_share = 2 * kept / total;
  const double new_share = (1 - kept) * (1 + kept + cosine * (1 - kept)) / total;
  to.momentum = old_share * from.momentum + new_share * downhill * from.gradient;
  to.cosine = sign * (old_share * cosine + new_share);
  to.turn = turn;
  to.kept = kept;
  return {turn, total / 2};
}

// Covers `time` in 2^level leapfrog steps. The test of accuracy reads the same in both directions.
Leapfrog::Leap Leapfrog::leap(const Phase& from, double time, int level, Phase& to) {
  const Index count = Index{1} << level;
  const double step = time / static_cast<double>(count);
  double offset = from.error - kinetic_energy(from);
  double lowest = from.error;
  double highest = from.error;
  to.state.x = from.state.x;
  for (Index k = 0; k < count; ++k) {
    const Shrinkage first = kick(k == 0 ? from : to, step / 2, to);
    metric_->displace(move_ = step * to.momentum, to.state.x);
    target_->evaluate(to.state);
    to.error = infinity;
    if (is_beyond_wall(from.state, to.state)) {
      // A path may begin closer to the edge than that, but an overflow needs a strong kick.
      const bool at_edge = level == finest && std::abs(step) * from.gradient.norm() < 1;
      return k >= steps_before_wall || at_edge ? Leap::blocked : Leap::inaccurate;
    }
    whiten_gradient(to);
    const Shrinkage second = kick(to, step / 2, to);
    if (mechanics_ == Mechanics::isokinetic)
      offset += square(speed_) * (first.turn + second.turn + std::log(first.rest * second.rest));
    to.error = offset + energy_rise(from.state, to.state) + kinetic_energy(to);
    lowest = std::min(lowest, to.error);
    highest = std::max(highest, to.error);
    if (std::isnan(to.error) || highest - lowest > most_error) return Leap::inaccurate;
  }
  return Leap::accurate;
}

// One step, at the coarsest level that is accurate. It counts only if the way back would choose the
// same level, which keeps the transition reversible.
bool Leapfrog::advance(Phase& tip, double time) {
  int level = 0;
  Leap found = leap(tip, time, level, ahead_);
  ++steps_;
  acceptances_ += std::exp(-std::abs(ahead_.error - tip.error));
  const int last = target_->traits().inexact ? finest_if_inexact : finest;
  while (found == Leap::inaccurate && level < last) found = leap(tip, time, ++level, ahead_);
  diverged_ = found == Leap::inaccurate;
  if (found != Leap::accurate) return false;
  while (level > 0) {
    if (leap(ahead_, -time, --level, back_) != Leap::inaccurate) return false;
  }
  std::swap(tip, ahead_);
  return true;
}

}  // namespace lapsrl::detail
