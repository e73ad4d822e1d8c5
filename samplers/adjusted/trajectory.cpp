#include <algorithm>
#include <cmath>

#include <lapsrl/samplers/adjusted/trajectory.hpp>

namespace lapsrl::detail {
namespace {

/// A step is divided until the total energy varies by less than this within it. From 0.5 to 4
/// all do about as well on funnels and ridges; a lower one makes more steps irreversible.
constexpr double most_error = 2;
/// Into at most 2^finest parts, which reach past five deviations down the neck of Neal's funnel.
constexpr int finest = 12;
/// An unstable integration overflows at once. A path that takes this many accurate leapfrog steps
/// first has met the edge of the support, which smaller steps would meet too.
constexpr Index steps_before_wall = 4;

}  // namespace

// Covers `time` in 2^level leapfrog steps. The test of accuracy reads the same in both directions.
Trajectory::Leap Trajectory::leap(const Phase& from, double time, int level, Phase& to) {
  const Index count = Index{1} << level;
  const double step = time / static_cast<double>(count);
  const double offset = from.error - from.momentum.squaredNorm() / 2;
  double lowest = from.error;
  double highest = from.error;
  to.state.x = from.state.x;
  to.momentum = from.momentum;
  to.gradient = from.gradient;
  for (Index k = 0; k < count; ++k) {
    to.momentum -= step / 2 * to.gradient;
    metric_->displace(move_ = step * to.momentum, to.state.x);
    target_->evaluate(to.state);
    to.error = infinity;
    if (to.state.energy == infinity)
      return k < steps_before_wall ? Leap::inaccurate : Leap::blocked;
    metric_->whiten_gradient(to.state.gradient, to.gradient);
    to.momentum -= step / 2 * to.gradient;
    to.error = offset + energy_rise(from.state, to.state) + to.momentum.squaredNorm() / 2;
    lowest = std::min(lowest, to.error);
    highest = std::max(highest, to.error);
    if (!(highest - lowest <= most_error)) return Leap::inaccurate;
  }
  return Leap::accurate;
}

// One step, at the coarsest level that is accurate. It counts only if the way back would choose the
// same level, which keeps the transition reversible.
bool Trajectory::advance(Phase& tip, double time) {
  int level = 0;
  Leap found = leap(tip, time, level, ahead_);
  ++steps_;
  outcome_.acceptance += std::exp(-std::abs(ahead_.error - tip.error));
  while (found == Leap::inaccurate && level < finest) found = leap(tip, time, ++level, ahead_);
  outcome_.divergent = found == Leap::inaccurate;
  if (found != Leap::accurate) return false;
  while (level > 0) {
    if (leap(ahead_, -time, --level, back_) != Leap::inaccurate) return false;
  }
  std::swap(tip, ahead_);
  return true;
}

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
    if (!advance(tip, time)) return false;
    begin(span, tip);
    return true;
  }
  Span& next = spares_[depth - 1];
  return grow(tip, time, depth - 1, span, rng) && grow(tip, time, depth - 1, next, rng) &&
         join(span, next, next.log_weight - log_add_exp(span.log_weight, next.log_weight), rng);
}

Outcome Trajectory::run(const Target& target, const Preconditioner& metric, double step,
                        ChainState& state, Rng& rng) {
  target_ = &target;
  metric_ = &metric;
  outcome_ = {};
  steps_ = 0;
  Phase& start = tips_[0];
  start.state = state;
  start.error = 0;
  start.gradient.resize(state.x.size());
  start.momentum.resize(state.x.size());
  metric.whiten_gradient(state.gradient, start.gradient);
  rng.fill_normal(start.momentum);
  tips_[1] = start;
  begin(whole_, start);

  bool forward = true;
  for (int depth = 0; depth < deepest; ++depth) {
    if (rng.uniform() < 0.5) {
      forward = !forward;
      whole_.first_momentum.swap(whole_.last_momentum);
    }
    // The new half is favoured over the old, which moves the chain further.
    Span& next = spares_[deepest];
    if (!grow(tips_[forward ? 1 : 0], forward ? step : -step, depth, next, rng)) break;
    if (!join(whole_, next, next.log_weight - whole_.log_weight, rng)) break;
  }
  outcome_.moved = whole_.sample.x != state.x;
  outcome_.acceptance /= static_cast<double>(steps_);
  swap(state, whole_.sample);
  ++target.report().proposals;
  target.report().accepted += outcome_.moved ? 1 : 0;
  return outcome_;
}

}  // namespace lapsrl::detail
