#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/approximate/score_gaussian.hpp>

namespace lapsrl::detail {
namespace {

struct Probit {
  double weight;
  double variance;
};

/// sigmoid(s) is the sum of weight Phi(s / sqrt(variance)) to within 1.4e-4, by a least-squares
/// fit. Against a Gaussian of any width, each term has an integral in closed form.
constexpr std::array<Probit, 4> probits = {{{0.26589809, 1.2566732},
                                            {0.52084732, 2.9091637},
                                            {0.19873220, 6.3048150},
                                            {0.01452239, 12.916918}}};
/// Further out than this many deviations, Phi would underflow. The site then lies at the edge.
constexpr double furthest = 25;

/// Requires a mean of at least -variance / 2.
MatchedSite match_probits(Moments cavity) {
  const double variance = cavity.variance;
  const double reach = furthest * std::sqrt(variance + probits[0].variance);
  if (cavity.mean > reach) return {};
  const double mean = std::max(cavity.mean, -reach);
  // The product's mass, and its first three derivatives by the mean.
  std::array<double, 4> mass{};
  for (const auto [weight, own_variance] : probits) {
    const double scale = 1 / std::sqrt(variance + own_variance);
    const double z = mean * scale;
    const double density =
        weight * scale * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    mass[0] += weight * normal_cdf(z);
    mass[1] += density;
    mass[2] -= density * scale * z;
    mass[3] += density * square(scale) * (z * z - 1);
  }
  const double slope = mass[1] / mass[0];
  const double bend = std::max(square(slope) - mass[2] / mass[0], 0.0);
  const double twist = mass[3] / mass[0] + slope * (3 * bend - square(slope));
  const double remaining = 1 - variance * bend;
  const double spread = variance / remaining;
  return {{bend / remaining, (slope + mean * bend) / remaining},
          std::abs(twist) * spread * std::sqrt(spread)};
}

}  // namespace

MatchedSite logistic_site(Moments cavity) {
  if (cavity.mean >= -cavity.variance / 2) return match_probits(cavity);
  // sigmoid(s) = exp(s) sigmoid(-s) turns a surprise, where the fit's tail is poor, into none.
  MatchedSite mirrored = match_probits({-cavity.mean - cavity.variance, cavity.variance});
  mirrored.site.shift = 1 - mirrored.site.shift;
  return mirrored;
}

}  // namespace lapsrl::detail
