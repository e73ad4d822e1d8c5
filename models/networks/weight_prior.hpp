#pragma once

#include <lapsrl/core/options.hpp>

namespace lapsrl::detail {

/// The option that every Bayesian network has.
void weight_prior_field(auto& field, double& prior_std) {
  field("prior_std", prior_std, Range{1e-3, 1e3},
        "Standard deviation of the Gaussian prior on every bias and weight, before a weight is "
        "divided by the root of its fan-in.");
}

}  // namespace lapsrl::detail
