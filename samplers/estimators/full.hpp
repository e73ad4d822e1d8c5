#pragma once

// The gradient from all the data, which makes the overdamped step ULA:
//
//   v_k = grad U(x_k).

#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// Turns `v` into v_k. At k = 0 it already is the full gradient, which the chain's start holds.
inline void full_gradient(const Target& target, const Vector& x, Index k, Vector& v) {
  if (k > 0) target.estimate(x, Batch::all(target.size()), v);
}

}  // namespace lapsrl::detail
