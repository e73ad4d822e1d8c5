#pragma once

#include <cmath>
#include <compare>
#include <numbers>

#include <lapsrl/core/math.hpp>

namespace lapsrl::detail {

/// The chain rule. What does not depend on a parameter stays so, even where a function is
/// infinitely steep, as in sqrt(weight * dose) at a dose of 0.
inline double chained_slope(double derivative, double slope) {
  return slope == 0 ? 0 : derivative * slope;
}

/// The arithmetic and the functions of Dual and Var. A `Number` has a `value`, and makes a function
/// of one number with chain() and of two with of(), from the result and its derivatives.
template <class Number>
struct Differentiable {
  friend bool operator==(const Number& a, const Number& b) { return a.value == b.value; }
  friend auto operator<=>(const Number& a, const Number& b) { return a.value <=> b.value; }

  friend Number operator+(const Number& x) { return x; }
  friend Number operator-(const Number& x) { return x.chain(-x.value, -1); }
  friend Number operator+(const Number& a, const Number& b) {
    return Number::of(a.value + b.value, a, 1, b, 1);
  }
  friend Number operator-(const Number& a, const Number& b) {
    return Number::of(a.value - b.value, a, 1, b, -1);
  }
  friend Number operator*(const Number& a, const Number& b) {
    return Number::of(a.value * b.value, a, b.value, b, a.value);
  }
  friend Number operator/(const Number& a, const Number& b) {
    const double ratio = a.value / b.value;
    return Number::of(ratio, a, 1 / b.value, b, -ratio / b.value);
  }
  friend Number operator*(const Number& a, double b) { return a.chain(a.value * b, b); }
  friend Number operator*(double a, const Number& b) { return b * a; }
  friend Number operator/(const Number& a, double b) { return a.chain(a.value / b, 1 / b); }
  friend Number& operator+=(Number& a, const Number& b) { return a = a + b; }
  friend Number& operator-=(Number& a, const Number& b) { return a = a - b; }
  friend Number& operator*=(Number& a, const Number& b) { return a = a * b; }
  friend Number& operator/=(Number& a, const Number& b) { return a = a / b; }

  friend Number abs(const Number& x) { return x.value < 0 ? -x : x; }
  friend Number min(const Number& a, const Number& b) { return b < a ? b : a; }
  friend Number max(const Number& a, const Number& b) { return a < b ? b : a; }
  friend Number square(const Number& x) { return x.chain(x.value * x.value, 2 * x.value); }
  friend Number sqrt(const Number& x) {
    const double root = std::sqrt(x.value);
    return x.chain(root, 0.5 / root);
  }
  friend Number pow(const Number& x, double power) {
    return x.chain(std::pow(x.value, power), power == 0 ? 0 : power * std::pow(x.value, power - 1));
  }
  /// At a base of 0, the result is taken to be flat.
  friend Number pow(const Number& x, const Number& power) {
    const double result = std::pow(x.value, power.value);
    if (x.value == 0) return result;
    return Number::of(result, x, power.value * result / x.value, power, result * std::log(x.value));
  }

  friend Number exp(const Number& x) {
    const double result = std::exp(x.value);
    return x.chain(result, result);
  }
  friend Number expm1(const Number& x) { return x.chain(std::expm1(x.value), std::exp(x.value)); }
  friend Number log(const Number& x) { return x.chain(std::log(x.value), 1 / x.value); }
  friend Number log1p(const Number& x) { return x.chain(std::log1p(x.value), 1 / (1 + x.value)); }
  friend Number lgamma(const Number& x) { return x.chain(log_gamma(x.value), digamma(x.value)); }
  friend Number sigmoid(const Number& x) {
    const double result = lapsrl::sigmoid(x.value);
    return x.chain(result, result * lapsrl::sigmoid(-x.value));
  }
  friend Number softplus(const Number& x) {
    return x.chain(lapsrl::softplus(x.value), lapsrl::sigmoid(x.value));
  }
  friend Number log_add_exp(const Number& a, const Number& b) {
    const double total = lapsrl::log_add_exp(a.value, b.value);
    return Number::of(total, a, std::exp(a.value - total), b, std::exp(b.value - total));
  }

  friend Number sin(const Number& x) { return x.chain(std::sin(x.value), std::cos(x.value)); }
  friend Number cos(const Number& x) { return x.chain(std::cos(x.value), -std::sin(x.value)); }
  friend Number tan(const Number& x) {
    const double result = std::tan(x.value);
    return x.chain(result, 1 + result * result);
  }
  friend Number atan(const Number& x) {
    return x.chain(std::atan(x.value), 1 / (1 + x.value * x.value));
  }
  friend Number tanh(const Number& x) {
    const double result = std::tanh(x.value);
    return x.chain(result, 1 - result * result);
  }
  friend Number erf(const Number& x) { return x.chain(std::erf(x.value), erf_slope(x.value)); }
  friend Number erfc(const Number& x) { return x.chain(std::erfc(x.value), -erf_slope(x.value)); }

 private:
  friend Number;
  Differentiable() = default;

  static double erf_slope(double x) { return 2 * std::numbers::inv_sqrtpi * std::exp(-x * x); }
};

}  // namespace lapsrl::detail
