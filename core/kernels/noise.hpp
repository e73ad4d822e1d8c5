#pragma once

// Normal draws in single precision, and the Langevin updates that consume them as they are made.
// The draws are the same, up to rounding, at any width of vector.

#include <lapsrl/core/random.hpp>

namespace lapsrl::detail {

/// Each call seeds this many streams of xoshiro128++, from two words of the Rng each. A round of
/// the Box-Muller transform then gives a cosine from every stream, followed by their sines.
inline constexpr Index noise_streams = 16;

/// Under this many values, the seeding costs more than the vectors save.
inline constexpr Index long_noise = 64;

void draw_normals(Rng& rng, float* values, Index count);

/// One step under a diagonal preconditioner s. With g = s gradient and w from draw_normals():
///
///   u = velocity - kick g,   velocity <- momentum u + spread w,   x += pace s (u + velocity).
///
/// A null `velocity` counts as 0, which gives the overdamped step. With no spread, nothing is
/// drawn.
struct LangevinUpdate {
  double* x;
  double* velocity;
  const double* gradient;
  const double* scales;
  Index count;
  double kick;
  double momentum;
  double spread;
  double pace;
};

/// Returns |g|^2.
double apply_update(const LangevinUpdate& update, Rng& rng);

}  // namespace lapsrl::detail
