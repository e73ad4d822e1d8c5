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

/// The result of a function of one or two numbers, and its derivative by each.
struct Partials {
  double value = 0;
  double by_first = 0;
  double by_second = 0;
};

/// What a function is, as far as a Trace needs to know. A `choice` gives one of its arguments, and
/// has the derivative 1 by that one.
enum class Operation { sum, difference, product, quotient, square, choice, other };

/// The arithmetic and the functions of Dual and Var. Each is a rule from doubles to Partials. A
/// `Number` has apply() for those, of which the second argument may be a constant, and compare().
template <class Number>
struct Differentiable {
  friend bool operator==(const Number& a, const Number& b) { return std::is_eq(a <=> b); }
  friend std::partial_ordering operator<=>(const Number& a, const Number& b) {
    return ordering(a, b);
  }

  friend Number operator+(const Number& x) { return x; }
  friend Number operator-(const Number& x) { return x * -1.0; }
  friend Number operator+(const Number& a, const Number& b) { return add(a, b); }
  friend Number operator+(const Number& a, double b) { return add(a, b); }
  friend Number operator+(double a, const Number& b) { return add(b, a); }
  friend Number operator-(const Number& a, const Number& b) { return subtract(a, b); }
  friend Number operator-(const Number& a, double b) { return subtract(a, b); }
  friend Number operator-(double a, const Number& b) { return subtract(a, b); }
  friend Number operator*(const Number& a, const Number& b) { return multiply(a, b); }
  friend Number operator*(const Number& a, double b) { return multiply(a, b); }
  friend Number operator*(double a, const Number& b) { return multiply(b, a); }
  friend Number operator/(const Number& a, const Number& b) { return divide(a, b); }
  friend Number operator/(const Number& a, double b) { return divide(a, b); }
  friend Number operator/(double a, const Number& b) { return divide(a, b); }
  friend Number& operator+=(Number& a, const Number& b) { return a = a + b; }
  friend Number& operator-=(Number& a, const Number& b) { return a = a - b; }
  friend Number& operator*=(Number& a, const Number& b) { return a = a * b; }
  friend Number& operator/=(Number& a, const Number& b) { return a = a / b; }

  friend Number abs(const Number& a) {
    return unary(a, [](double x) { return x < 0 ? Partials{-x, -1} : Partials{x, 1}; });
  }
  friend Number min(const Number& a, const Number& b) {
    return binary<Operation::choice>(a, b, [](double x, double y) { return chosen(x, y, y < x); });
  }
  friend Number max(const Number& a, const Number& b) {
    return binary<Operation::choice>(a, b, [](double x, double y) { return chosen(x, y, x < y); });
  }
  friend Number square(const Number& a) {
    return unary<Operation::square>(a, [](double x) { return Partials{x * x, 2 * x}; });
  }
  friend Number sqrt(const Number& a) {
    return unary(a, [](double x) {
      const double root = std::sqrt(x);
      return Partials{root, 0.5 / root};
    });
  }
  friend Number pow(const Number& a, double power) {
    return binary(a, power, [](double x, double p) {
      return Partials{std::pow(x, p), p == 0 ? 0 : p * std::pow(x, p - 1)};
    });
  }
  /// At a base of 0, the result is taken to be flat.
  friend Number pow(const Number& a, const Number& power) {
    return binary(a, power, [](double x, double p) {
      const double result = std::pow(x, p);
      return x == 0 ? Partials{result} : Partials{result, p * result / x, result * std::log(x)};
    });
  }

  friend Number exp(const Number& a) {
    return unary(a, [](double x) {
      const double result = std::exp(x);
      return Partials{result, result};
    });
  }
  friend Number expm1(const Number& a) {
    return unary(a, [](double x) { return Partials{std::expm1(x), std::exp(x)}; });
  }
  friend Number log(const Number& a) {
    return unary(a, [](double x) { return Partials{std::log(x), 1 / x}; });
  }
  friend Number log1p(const Number& a) {
    return unary(a, [](double x) { return Partials{std::log1p(x), 1 / (1 + x)}; });
  }
  friend Number lgamma(const Number& a) {
    return unary(a, [](double x) { return Partials{log_gamma(x), digamma(x)}; });
  }
  friend Number sigmoid(const Number& a) {
    return unary(a, [](double x) {
      const double result = lapsrl::sigmoid(x);
      return Partials{result, result * lapsrl::sigmoid(-x)};
    });
  }
  friend Number softplus(const Number& a) {
    return unary(a, [](double x) {
      const auto [value, slope] = softplus_and_sigmoid(x);
      return Partials{value, slope};
    });
  }
  friend Number log_add_exp(const Number& a, const Number& b) {
    return binary(a, b, [](double x, double y) {
      const double total = lapsrl::log_add_exp(x, y);
      return Partials{total, std::exp(x - total), std::exp(y - total)};
    });
  }

  friend Number sin(const Number& a) {
    return unary(a, [](double x) { return Partials{std::sin(x), std::cos(x)}; });
  }
  friend Number cos(const Number& a) {
    return unary(a, [](double x) { return Partials{std::cos(x), -std::sin(x)}; });
  }
  friend Number tan(const Number& a) {
    return unary(a, [](double x) {
      const double result = std::tan(x);
      return Partials{result, 1 + result * result};
    });
  }
  friend Number atan(const Number& a) {
    return unary(a, [](double x) { return Partials{std::atan(x), 1 / (1 + x * x)}; });
  }
  friend Number tanh(const Number& a) {
    return unary(a, [](double x) {
      const double result = std::tanh(x);
      return Partials{result, 1 - result * result};
    });
  }
  friend Number erf(const Number& a) {
    return unary(a, [](double x) { return Partials{std::erf(x), erf_slope(x)}; });
  }
  friend Number erfc(const Number& a) {
    return unary(a, [](double x) { return Partials{std::erfc(x), -erf_slope(x)}; });
  }

 private:
  friend Number;
  Differentiable() = default;

  template <Operation operation = Operation::other>
  static Number binary(const Number& a, const auto& b, auto rule) {
    return Number::template apply<operation>(rule, a, b);
  }
  template <Operation operation = Operation::other, class Rule>
  static Number unary(const Number& a, Rule /*rule*/) {
    return binary<operation>(a, 0.0, [](double x, double /*unused*/) { return Rule()(x); });
  }
  static std::partial_ordering ordering(const Number& a, const Number& b) {
    return Number::compare(a, b);
  }

  static Number add(const Number& a, const auto& b) {
    return binary<Operation::sum>(a, b, [](double x, double y) { return Partials{x + y, 1, 1}; });
  }
  static Number subtract(const Number& a, const auto& b) {
    return binary<Operation::difference>(a, b,
                                         [](double x, double y) { return Partials{x - y, 1, -1}; });
  }
  static Number multiply(const Number& a, const auto& b) {
    return binary<Operation::product>(a, b,
                                      [](double x, double y) { return Partials{x * y, y, x}; });
  }
  static Number divide(const Number& a, const auto& b) {
    return binary<Operation::quotient>(
        a, b, [](double x, double y) { return Partials{x / y, 1 / y, -(x / y) / y}; });
  }
  static Partials chosen(double first, double second, bool is_second) {
    return is_second ? Partials{second, 0, 1} : Partials{first, 1, 0};
  }
  static double erf_slope(double x) { return 2 * std::numbers::inv_sqrtpi * std::exp(-x * x); }
};

}  // namespace lapsrl::detail
