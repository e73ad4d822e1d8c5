#pragma once

#include <array>

#include <lapsrl/models/autodiff/differentiable.hpp>

namespace lapsrl {

/// A number with its derivatives by `count` parameters: forward automatic differentiation. It
/// mixes with `double`, and its functions, which Differentiable lists, are found without `std::` or
/// `lapsrl::`.
template <int count>
struct Dual : detail::Differentiable<Dual<count>> {
  double value{};
  std::array<double, count> slopes{};

  /// A constant.
  Dual(double constant = 0) : value(constant) {}

  /// f(this), for a function of your own whose value and derivative here are given.
  Dual chain(double result, double derivative) const {
    Dual out(result);
    for (int i = 0; i < count; ++i) out.slopes[i] = detail::chained_slope(derivative, slopes[i]);
    return out;
  }
  /// The same for a function of `a` and `b`.
  static Dual of(double result, const Dual& a, double by_a, const Dual& b, double by_b) {
    Dual out(result);
    for (int i = 0; i < count; ++i)
      out.slopes[i] =
          detail::chained_slope(by_a, a.slopes[i]) + detail::chained_slope(by_b, b.slopes[i]);
    return out;
  }
};

}  // namespace lapsrl
