#pragma once

// The gradient of SGLD (Welling and Teh, 2011), from a new batch B in each step:
//
//   v_k = g_B(x_k) = -grad log prior(x_k) - (n / |B|) sum_{i in B} grad log likelihood_i(x_k).

#include <lapsrl/samplers/estimators/batches.hpp>

namespace lapsrl::detail {

inline void minibatch_gradient(const Target& target, const Vector& x, Batches& batches, Rng& rng,
                               Vector& v) {
  target.estimate(x, batches.next(target, rng), v);
}

}  // namespace lapsrl::detail
