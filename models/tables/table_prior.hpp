#pragma once

#include <span>

#include <lapsrl/models/tables/normal_gamma_potential.hpp>

namespace lapsrl::detail {

/// The prior of each pair's reward in a table, in the units of what the `pairs` have paid so far,
/// of which at least one has been tried. `highest` is the most that one step is known to be worth,
/// and `way` how many steps it may take to reach a pair.
NormalGamma learn_reward_prior(std::span<const NormalGammaPotential> pairs, double highest,
                               double width, double way);

}  // namespace lapsrl::detail
