#pragma once

// The gradient of SVRG-LD (Kinoshita and Suzuki, 2022). Every m steps the anchor y moves to x_k:
//
//   v_k = grad U(y)                          if k is a multiple of m,
//   v_k = grad U(y) + g_B(x_k) - g_B(y)      otherwise, with g_B as in minibatch.hpp.

#include <lapsrl/samplers/estimators/batches.hpp>
#include <lapsrl/samplers/estimators/full.hpp>

namespace lapsrl::detail {

class SvrgGradient {
 public:
  /// Overwrites `v` with v_k.
  void update(const Target& target, const Vector& x, Index k, Batches& batches, Rng& rng,
              Vector& v) {
    if (k % batches.inner_steps == 0) {
      full_gradient(target, x, k, v);
      anchor_ = x;
      full_at_anchor_ = v;
    } else {
      const Batch batch = batches.next(target, rng);
      target.estimate(x, batch, v);
      target.estimate(anchor_, batch, at_anchor_);
      v += full_at_anchor_ - at_anchor_;
    }
  }

 private:
  Vector anchor_;
  Vector full_at_anchor_;
  Vector at_anchor_;
};

}  // namespace lapsrl::detail
