#pragma once

#include <optional>

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// Up to this dimension, curvature is a full matrix unless the user asks otherwise.
inline constexpr Index dense_dimension_limit = 256;

/// The prior's width along each coordinate: a first frame, in the problem's own units.
Preconditioner prior_frame(const Potential& potential, Rng& rng);

/// The prior's standard deviations, to about a tenth. Dearer than prior_frame(), and not for heavy
/// tails.
Vector prior_widths(const Potential& potential, Rng& rng);

/// A frame in which the curvature of U at `state` is about the identity or, if not `dense`, has
/// rows of about unit length. Differences of gradients are taken on the scale of `guess`, so repeat
/// the call until the frame settles. One call widens it at most a hundredfold.
Preconditioner measure_frame(const Target& target, const ChainState& state,
                             const Preconditioner& guess, bool dense, Rng& rng);

/// Whether differences of gradients at `x`, on the scale of `frame`, keep any digits.
bool resolves(const Preconditioner& frame, const Vector& x);

/// A step of unit length in `frame` along which U curves downwards at `state`, if one is found.
/// It is, nearly always, if `frame` is dense and was measured there.
std::optional<Vector> concave_direction(const Target& target, const ChainState& state,
                                        const Preconditioner& frame, Rng& rng);

struct Spectrum {
  double least = 1;
  double greatest = 1;
};

/// The extreme curvatures of U at `state` in `frame`, by Lanczos iteration.
Spectrum measure_spectrum(const Target& target, const ChainState& state,
                          const Preconditioner& frame, Rng& rng);

/// A vector of random signs: a typical point of N(0, I), with no coordinate small.
Vector random_signs(Index dimension, Rng& rng);

}  // namespace lapsrl::detail
