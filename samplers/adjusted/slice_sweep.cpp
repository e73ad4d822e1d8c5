#include <cmath>

#include <lapsrl/samplers/adjusted/trajectory.hpp>

namespace lapsrl::detail {

Outcome slice_sweep(const Target& target, const Preconditioner& metric, ChainState& state,
                    Rng& rng) {
  // In the metric's units. It covers most slices, and each doubling of it costs only one more
  // energy.
  constexpr double interval = 8;
  // By then the interval is too short to hold another double.
  constexpr int most_shrinkings = 200;
  const Index dimension = state.x.size();
  bool moved = false;
  ChainState candidate;
  Vector direction;
  for (Index j = 0; j < dimension; ++j) {
    metric.displace(Vector::Unit(dimension, j), direction.setZero(dimension));
    const double depth = -std::log1p(-rng.uniform());
    double low = -interval * rng.uniform();
    double high = low + interval;
    for (int k = 0; k < most_shrinkings; ++k) {
      const double position = rng.uniform(low, high);
      candidate.x = state.x + position * direction;
      target.evaluate(candidate);
      if (energy_rise(state, candidate) <= depth) {
        moved = moved || candidate.x != state.x;
        swap(state, candidate);
        break;
      }
      (position < 0 ? low : high) = position;
    }
  }
  ++target.report().proposals;
  target.report().accepted += moved ? 1 : 0;
  return {.moved = moved, .acceptance = 1};
}

}  // namespace lapsrl::detail
