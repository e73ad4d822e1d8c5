#pragma once

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl::detail {

/// Throws InputError if differences of the likelihood's values settle on a slope that its gradient
/// does not give. Unlike check_gradient(), it passes whatever it cannot decide, as in single
/// precision or at a wall, and its cost is bounded in any dimension.
void require_true_gradient(const Potential& potential, Rng& rng);

}  // namespace lapsrl::detail
