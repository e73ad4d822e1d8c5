#pragma once

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// A draw from the prior where the energy is finite. Throws NumericalError if none is found.
ChainState finite_start(const Target& target, Rng& rng);

/// Moves `state`, whose energy is finite, down to a local minimum by L-BFGS, and `frame` from a
/// guess to the curvature there (see measure_frame). Returns false if it gave up while still
/// moving, as it may from far up an exponential wall.
bool descend(const Target& target, ChainState& state, Preconditioner& frame, bool dense, Rng& rng);

}  // namespace lapsrl::detail
