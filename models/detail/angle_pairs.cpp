#include <algorithm>
#include <cmath>
#include <optional>

#include <lapsrl/models/detail/angle_pairs.hpp>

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
  constexpr double tolerance = 1e-5;  // Allows for observations in single precision.
  const auto x = observations.row(first).array().square();
  const auto y = observations.row(second).array().square();
  const double determinant = x[a] * y[b] - x[b] * y[a];
  const AnglePair pair{first, second, (y[b] - y[a]) / determinant, (x[a] - x[b]) / determinant};
  if (!(pair.first_weight > 0 && pair.second_weight > 0)) return {};
  for (Index k = 0; k < x.size(); ++k) {
    if (!(std::abs(pair.first_weight * x[k] + pair.second_weight * y[k] - 1) < tolerance))
      return {};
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
      std::erase(unpaired, pair->first);
    } else {
      unpaired.push_back(second);
    }
  }
  return pairs;
}

}  // namespace lapsrl::detail
