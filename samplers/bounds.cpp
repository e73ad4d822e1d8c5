#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/samplers/bounds.hpp>

namespace lapsrl::detail {
namespace {

bool has_both(Bounds bounds) { return bounds.low > -infinity && bounds.high < infinity; }

/// It is measured from the nearest of the two bounds and their middle, which keeps most digits.
double between(Bounds bounds, double z) {
  const auto [low, high] = bounds;
  const double half = high / 2 - low / 2;
  if (z < -1) return low + half * (2 * sigmoid(z));
  if (z > 1) return high - half * (2 * sigmoid(-z));
  return (low + half) + half * std::tanh(z / 2);
}

}  // namespace

BoundsMap::BoundsMap(std::vector<Bounds> bounds) : bounds_(std::move(bounds)) {
  for (Index j = 0; j < std::ssize(bounds_); ++j) {
    if (!bounds_[j].is_open()) closed_.push_back(j);
  }
}

Vector BoundsMap::bounded(const Vector& z) const {
  Vector x = z;
  for (const Index j : closed_) {
    const auto [low, high] = bounds_[j];
    if (has_both(bounds_[j])) {
      x[j] = between(bounds_[j], z[j]);
    } else {
      x[j] = high == infinity ? low + std::exp(z[j]) : high - std::exp(-z[j]);
    }
  }
  return x;
}

Vector BoundsMap::unbounded(const Vector& x) const {
  Vector z = x;
  for (const Index j : closed_) {
    const auto [low, high] = bounds_[j];
    z[j] = (low > -infinity ? std::log(x[j] - low) : 0) -
           (high < infinity ? std::log(high - x[j]) : 0);
  }
  return z;
}

bool BoundsMap::contains(const Vector& x) const {
  return std::ranges::all_of(closed_, [&](Index j) { return bounds_[j].contains(x[j]); });
}

double BoundsMap::jacobian_energy(const Vector& z, Vector& gradient) const {
  double energy = 0;
  for (const Index j : closed_) {
    if (has_both(bounds_[j])) {
      energy += softplus(z[j]) + softplus(-z[j]);
      gradient[j] += std::tanh(z[j] / 2);
    } else {
      const double slope = bounds_[j].high == infinity ? -1 : 1;
      energy += slope * z[j];
      gradient[j] += slope;
    }
  }
  return energy;
}

void BoundsMap::add_by_chain_rule(const Vector& z, const Vector& slopes, Vector& gradient) const {
  Vector by_z = slopes;
  for (const Index j : closed_) {
    const auto [low, high] = bounds_[j];
    if (has_both(bounds_[j])) {
      by_z[j] *= (high / 2 - low / 2) * (2 * sigmoid(z[j]) * sigmoid(-z[j]));
    } else {
      by_z[j] *= std::exp(high == infinity ? z[j] : -z[j]);
    }
  }
  gradient += by_z;
}

}  // namespace lapsrl::detail
