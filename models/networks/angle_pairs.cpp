#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/networks/angle_pairs.hpp>

namespace lapsrl::detail {
namespace {

/// Any two points lie on some ellipse, so a coordinate must take many values.
bool takes_many_values(const auto& values) {
  constexpr std::size_t enough = 8;
  std::vector<double> seen;
  for (Index k = 0; k < values.size() && seen.size() < enough; ++k) {
    if (std::ranges::count(seen, std::abs(values[k])) == 0) seen.push_back(std::abs(values[k]));
  }
  return seen.size() == enough;
}

/// The ellipse through the observations `a` and `b`, if all the others are on it too.
std::optional<AnglePair> ellipse_of(const Eigen::Ref<const Matrix>& observations, Index first,
                                    Index second, Index a, Index b) {
  const auto x = observations.row(first).array().square();
  const auto y = observations.row(second).array().square();
  const double determinant = x[a] * y[b] - x[b] * y[a];
  const AnglePair pair{first, second, std::sqrt(determinant / (y[b] - y[a])),
                       std::sqrt(determinant / (x[a] - x[b]))};
  if (!std::isfinite(pair.cosine_radius + pair.sine_radius)) return {};
  for (const auto& observation : observations.colwise()) {
    if (!is_on_ellipse(pair, observation)) return {};
  }
  return pair;
}

}  // namespace

std::vector<AnglePair> find_angle_pairs(const Eigen::Ref<const Matrix>& observations) {
  std::vector<Index> unpaired;
  std::vector<AnglePair> pairs;
  for (Index second = 0; second < observations.rows(); ++second) {
    if (!takes_many_values(observations.row(second))) continue;
    Index least = 0;
    Index most = 0;
    observations.row(second).cwiseAbs().minCoeff(&least);
    observations.row(second).cwiseAbs().maxCoeff(&most);
    std::optional<AnglePair> pair;
    for (std::size_t k = 0; k < unpaired.size() && !pair; ++k)
      pair = ellipse_of(observations, unpaired[k], second, least, most);
    if (pair) {
      pairs.push_back(*pair);
      std::erase(unpaired, pair->cosine);
    } else {
      unpaired.push_back(second);
    }
  }
  return pairs;
}

bool is_on_ellipse(const AnglePair& pair, const Eigen::Ref<const Vector>& observation) {
  constexpr double tolerance = 1e-5;  // Allows for observations in single precision.
  return std::abs(square(observation[pair.cosine] / pair.cosine_radius) +
                  square(observation[pair.sine] / pair.sine_radius) - 1) < tolerance;
}

void widen_to_full_turns(std::span<const AnglePair> angles, Index inputs, Vector& spreads) {
  auto changes = spreads.tail(spreads.size() - inputs);
  for (const AnglePair& pair : angles) {
    const Eigen::Array2d radii(pair.cosine_radius, pair.sine_radius);
    const std::array entries{pair.cosine, pair.sine};
    spreads(entries) = spreads(entries).array().max(radii / 2);
    // A small turn hardly changes the cosine, which needs no finer fit than the sine.
    changes(entries) = (changes(entries).array() / radii).maxCoeff() * radii;
  }
}

}  // namespace lapsrl::detail
