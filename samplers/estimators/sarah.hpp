#pragma once

// The gradient of SARAH-LD (Kinoshita and Suzuki, 2022), with which LaPSRL was published:
//
//   v_k = grad U(x_k)                          if k is a multiple of m,
//   v_k = v_{k-1} + g_B(x_k) - g_B(x_{k-1})    otherwise, with g_B as in minibatch.hpp.
//
// This v is gamma times the paper's, as U = gamma F. The update is in integrators/overdamped.cpp.

#include <lapsrl/samplers/estimators/batches.hpp>
#include <lapsrl/samplers/estimators/full.hpp>

namespace lapsrl::detail {

class SarahGradient {
 public:
  /// Turns `v` from v_{k-1} into v_k.
  void update(const Target& target, const Vector& x, Index k, Batches& batches, Rng& rng,
              Vector& v) {
    if (k % batches.inner_steps == 0) {
      full_gradient(target, x, k, v);
    } else {
      const Batch batch = batches.next(target, rng);
      target.estimate(x, batch, at_x_);
      target.estimate(previous_, batch, at_previous_);
      v = v - at_previous_ + at_x_;
    }
    previous_ = x;
  }

 private:
  Vector previous_;
  Vector at_x_;
  Vector at_previous_;
};

}  // namespace lapsrl::detail
