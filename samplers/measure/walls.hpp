#pragma once

// A wall is where the energy leaps from a height that draws reach to one that they never do. Beyond
// it the energy may be infinite, NaN, or just a large number. No gradient shows one.

#include <functional>
#include <optional>

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// A leap of this height leaves a share of 1e-13 beyond it.
inline constexpr double wall_height = 30;

/// The energy along a line.
using Profile = std::function<double(double position)>;

/// The energy as coordinate `axis` of `x` changes. `target` and `x` must outlast it.
Profile along_axis(const Target& target, const Vector& x, Index axis);

/// The energy at `x` plus multiples of `direction`. All three must outlast it.
Profile along(const Target& target, const Vector& x, const Vector& direction);

/// Offsets from a point of a line, one each side of where the energy passes some level.
struct Crossing {
  double under = 0;
  double over = 0;
};

/// Goes from `origin`, which is not above `level`, by `guess` times powers of 4. Empty if the
/// energy stays under the level for `farthest` times the guess.
std::optional<Crossing> find_crossing(const Profile& energy, double origin, double guess,
                                      double level, double farthest = 1e60);

/// The first position beyond the wall at that crossing. Empty if there is no crossing, or the
/// energy passes the level smoothly.
std::optional<double> find_wall(const Profile& energy, double origin, double guess, double level);

/// The share of a few lines through `state` that meet a wall, within `radius` times the length of
/// a typical draw from N(0, I) in `frame`.
double wall_share(const Target& target, const ChainState& state, const Preconditioner& frame,
                  double radius);

/// Whether walls, and not curvature, give the posterior its shape round `state`.
inline bool is_walled(const Target& target, const ChainState& state, const Preconditioner& frame) {
  return wall_share(target, state, frame, 1) > 0.5;
}

}  // namespace lapsrl::detail
