#pragma once

#include <lapsrl/samplers/langevin_options.hpp>
#include <lapsrl/samplers/measure/mode.hpp>

namespace lapsrl::detail {

/// The variance, per whitened coordinate, of a gradient estimate from one observation: of the
/// gradient itself for a minibatch, and otherwise of its change over a unit distance. It is the
/// greatest along a line through the mode's basin, as on a skewed posterior it can be a hundred
/// times as large on the steep side as on the flat one.
double measure_gradient_noise(const Target& target, const Mode& mode, Estimator estimator,
                              Rng& rng);

}  // namespace lapsrl::detail
