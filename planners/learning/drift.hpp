#pragma once

#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl::detail {

/// Noise that lasts for about 20 steps. Noise that is new at each step cancels out before it has
/// moved anything heavy, so a policy would never find out what a steady push does.
class Drift {
 public:
  explicit Drift(Index length) : normals_(Vector::Zero(length)) {}

  /// Moves on by a step. Empty at a `deviation` of 0.
  Eigen::ArrayXf next(double deviation, Rng& rng) {
    if (deviation == 0) return {};
    constexpr double kept = 0.95;
    for (double& normal : normals_)
      normal = kept * normal + std::sqrt(1 - kept * kept) * rng.normal();
    return (deviation * normals_).cast<float>();
  }

  void persist(Archive& archive) { archive("normals", normals_, normals_.size()); }

 private:
  Vector normals_;
};

}  // namespace lapsrl::detail
