#pragma once

#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl::detail {

/// Noise that lasts for about 20 steps, and fades as a run goes on. Noise that is new at each step
/// cancels out before it has moved anything heavy, so a policy would never find out what a steady
/// push does.
class Drift {
 public:
  Drift(Index length, double deviation) : deviation_(deviation), normals_(Vector::Zero(length)) {}

  /// Moves on, at the end of so many `steps` of a run.
  Eigen::ArrayXf next(Index steps, Rng& rng) {
    if (deviation_ == 0) return {};
    constexpr double kept = 0.95;
    constexpr double steps_to_half = 5000;
    for (double& normal : normals_)
      normal = kept * normal + std::sqrt(1 - kept * kept) * rng.normal();
    return (deviation_ / (1 + static_cast<double>(steps) / steps_to_half) * normals_).cast<float>();
  }

  void persist(Archive& archive) { archive("normals", normals_, normals_.size()); }

 private:
  double deviation_;
  Vector normals_;
};

}  // namespace lapsrl::detail
