#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace lapsrl {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr double square(double x) { return x * x; }

/// The same direction, from -pi to pi.
inline double wrapped_angle(double angle) { return std::remainder(angle, 2 * std::numbers::pi); }

/// 1 / (1 + exp(-x)).
inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// Phi(z): the chance that a standard normal draw is below z.
inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// log(1 + exp(x)), without overflow.
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// softplus(x) and its derivative sigmoid(x), from one exponential.
inline std::pair<double, double> softplus_and_sigmoid(double x) {
  const double small = std::exp(-std::abs(x));
  return {std::max(x, 0.0) + std::log1p(small), (x < 0 ? small : 1) / (1 + small)};
}

/// log(exp(a) + exp(b)), without overflow. Either may be minus infinity.
inline double log_add_exp(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  return low == -infinity ? high : high + std::log1p(std::exp(low - high));
}

/// log |Gamma(x)| and its derivative. Unlike std::lgamma, they are safe in threads.
double log_gamma(double x);
double digamma(double x);

/// The chance that a draw from Beta(alpha, beta) is below x, which may be any number.
double beta_cdf(double alpha, double beta, double x);
/// Its inverse.
double beta_quantile(double alpha, double beta, double chance);

}  // namespace lapsrl
