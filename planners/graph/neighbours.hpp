#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include <lapsrl/core/point.hpp>

namespace lapsrl::detail {

/// Interpolation among scattered points, with each coordinate in units of its spread, outliers
/// aside.
class Neighbours {
 public:
  static constexpr std::size_t count = 8;

  /// The nearest points, with weights that fall with the squared distance and sum to 1.
  struct Blend {
    std::array<std::uint32_t, count> points{};
    std::array<float, count> weights{};
    float reach = 0;  ///< The distance to the furthest.

    double of(const double* values) const {
      double sum = 0;
      for (std::size_t k = 0; k < count; ++k) sum += weights[k] * values[points[k]];
      return sum;
    }
  };

  /// A row for each of at least one point.
  explicit Neighbours(const Matrix& points);

  Blend near(const Point& point) const;
  /// The length of each row of `differences`, in those units.
  Vector lengths(const Matrix& differences) const;

 private:
  struct Tree;

  Vector center_;
  Vector inverse_spread_;
  std::shared_ptr<const Tree> tree_;
  mutable Eigen::VectorXf query_;
};

}  // namespace lapsrl::detail
