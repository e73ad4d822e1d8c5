#pragma once

#include <lapsrl/samplers/adjusted/trajectory.hpp>

namespace lapsrl::detail {

/// A slice step with shrinkage (Neal, 2003) along each axis of `metric`. It reads only energies, so
/// a wall costs it no more than a slope does.
Outcome slice_sweep(const Target& target, const Preconditioner& metric, ChainState& state,
                    Rng& rng);

}  // namespace lapsrl::detail
