#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {
namespace {

/// Random groups that cover the data, so that a few observations of high leverage cannot be missed.
std::vector<std::vector<Index>> random_groups(Index size, Rng& rng) {
  constexpr Index most_groups = 32;
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  // Not std::shuffle, whose result differs between standard libraries.
  for (Index k = 0; k < size; ++k) std::swap(order[k], order[k + rng.index(size - k)]);
  std::vector<std::vector<Index>> groups(std::min(size, most_groups));
  for (Index k = 0; k < size; ++k) groups[k % groups.size()].push_back(order[k]);
  return groups;
}

/// The root mean square, over the rows, of the variance of the columns. A bias enters the KL
/// divergence squared.
double column_variance(const Matrix& estimates) {
  const Vector mean = estimates.rowwise().mean();
  const Vector variances = (estimates.colwise() - mean).rowwise().squaredNorm() /
                           static_cast<double>(estimates.cols() - 1);
  return std::sqrt(variances.cwiseAbs2().mean());
}

}  // namespace

double measure_gradient_noise(const Target& target, const Mode& mode, Estimator estimator,
                              Rng& rng) {
  const auto size = static_cast<double>(target.size());
  if (size < 2) return 0;
  const std::vector<std::vector<Index>> groups = random_groups(target.size(), rng);
  const Index dimension = mode.location().size();
  const auto estimates_at = [&](const Vector& z) {
    Vector x = mode.location();
    mode.frame().displace(z, x);
    Matrix estimates(dimension, std::ssize(groups));
    Vector gradient;
    Vector white(dimension);
    for (Index g = 0; g < estimates.cols(); ++g) {
      target.estimate(x, Batch(groups[g]), gradient);
      mode.preconditioner().whiten_gradient(gradient, white);
      estimates.col(g) = white;
    }
    return estimates;
  };

  const Matrix at_mode = estimates_at(Vector::Zero(dimension));
  const bool is_plain = estimator == Estimator::minibatch;
  double variance = is_plain ? column_variance(at_mode) : 0;
  const Vector signs = random_signs(dimension, rng);
  // The two sides of a Gaussian are alike.
  for (int side = 0; side < (target.traits().quadratic ? 1 : 2); ++side) {
    Vector z = side == 0 ? signs : -signs;
    for (Index j = 0; j < dimension; ++j) z[j] *= mode.reach(j, z[j] > 0);
    const Matrix away = estimates_at(z);
    const double found =
        is_plain ? column_variance(away) : column_variance(away - at_mode) / z.cwiseAbs2().mean();
    if (!std::isfinite(found)) return size;
    variance = std::max(variance, found);
  }
  constexpr double margin = 1.4;  // For the error of this estimate.
  return margin * size / static_cast<double>(groups.size()) * variance;
}

}  // namespace lapsrl::detail
