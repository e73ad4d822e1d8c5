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

 private:
  friend detail::Differentiable<Dual>;

  template <detail::Operation operation>
  static Dual apply(auto rule, const Dual& a, const Dual& b) {
    const auto [result, by_a, by_b] = rule(a.value, b.value);
    if constexpr (operation == detail::Operation::choice) return by_a == 1 ? a : b;
    return of(result, a, by_a, b, by_b);
  }
  template <detail::Operation>
  static Dual apply(auto rule, const Dual& a, double b) {
    const detail::Partials partials = rule(a.value, b);
    return a.chain(partials.value, partials.by_first);
  }
  static std::partial_ordering compare(const Dual& a, const Dual& b) { return a.value <=> b.value; }
};

}  // namespace lapsrl
