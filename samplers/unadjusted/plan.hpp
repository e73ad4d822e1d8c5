#pragma once

// What a schedule makes of a sampler's options, with their defaults filled in, and a tolerance.

#include <algorithm>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// One draw. Steps are h of integrators.hpp. A chain takes `burn_in` steps of `first_step`; after
/// that, 1 / h grows by `cooling` in each step.
struct Plan {
  Index steps = 1;
  double first_step = 0;
  Index burn_in = 0;
  double cooling = 0;
  double momentum = 0;
  Index batch_size = 1;
  Index inner_steps = 1;
  /// The variance that the estimator adds to each coordinate of the whitened gradient.
  double gradient_noise = 0;
  bool over_budget = false;

  double step(Index k) const {
    return first_step /
           (1 + first_step * cooling * static_cast<double>(std::max<Index>(k - burn_in, 0)));
  }
};

}  // namespace lapsrl::detail
