#pragma once

// What other modes cost a chain that has no jumps.

#include <lapsrl/samplers/measure/landscape.hpp>

namespace lapsrl::detail {

/// The slowest rate at which overdamped dynamics, preconditioned for `home`, evens out its mass
/// with another weighty mode. Infinite if there is none.
double slowest_crossing(const Target& target, const Landscape& landscape, const Mode& home);

/// A low barrier only slows the chain. A high one is not worth waiting for, and is reported.
inline bool is_trapped(const Mode& home, double crossing_rate) {
  return crossing_rate < 0.01 * home.flattest();
}

/// The factor by which steps made for `home` must shrink to suit the narrowest weighty mode.
double narrowing(const Landscape& landscape, const Mode& home);

struct Diffusion {
  double rate = infinity;
  bool trapped = false;  ///< Whether some barrier is too high to count in the rate.
};

/// The slowest rate among those that a few short chains can miss: over a barrier, which they may
/// cross by luck, and along a direction that a diagonal preconditioner hides.
Diffusion slowest_diffusion(const Target& target, const Landscape& landscape);

}  // namespace lapsrl::detail
