#pragma once

#include <vector>

#include <lapsrl/core/linalg.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

/// The range of a parameter.
struct Bounds {
  double low = -infinity;
  double high = infinity;

  bool is_open() const { return low == -infinity && high == infinity; }
  /// The bounds themselves are outside.
  bool contains(double x) const { return low < x && x < high; }
};

namespace detail {

/// Maps unconstrained coordinates z to a point x within bounds: by the logistic function between
/// two, and by the exponential beyond one.
class BoundsMap {
 public:
  explicit BoundsMap(std::vector<Bounds> bounds);

  const std::vector<Bounds>& bounds() const { return bounds_; }
  bool contains(const Vector& x) const;
  Vector bounded(const Vector& z) const;
  /// Requires a point within the bounds.
  Vector unbounded(const Vector& x) const;

  /// Returns -log |dx / dz|, up to a constant, and adds its gradient to `gradient`.
  double jacobian_energy(const Vector& z, Vector& gradient) const;
  /// Returns `energy(x, slopes)`, which adds its gradient by x to `slopes`, and adds that by z to
  /// `gradient`. Where rounding puts x on a bound, it is infinite and makes no call.
  double pull_back(const Vector& z, Vector& gradient, auto energy) const {
    const Vector x = bounded(z);
    if (!contains(x)) return infinity;
    Vector slopes = Vector::Zero(x.size());
    const double value = energy(x, slopes);
    add_by_chain_rule(z, slopes, gradient);
    return value;
  }

 private:
  void add_by_chain_rule(const Vector& z, const Vector& slopes, Vector& gradient) const;

  std::vector<Bounds> bounds_;
  std::vector<Index> closed_;  ///< The coordinates that have a bound.
};

}  // namespace detail

}  // namespace lapsrl
