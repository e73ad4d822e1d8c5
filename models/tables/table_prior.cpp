#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/tables/normal_gamma_potential.hpp>

namespace lapsrl::detail {
namespace {

// Both were chosen on river swims, deep seas, frozen lakes, a cliff and noisy tables together.

/// An untried pair may pay this many times what is at stake on the way to it. At 1, some runs never
/// cross a deep sea. A wider prior lures for longer towards states that cannot be reached.
constexpr double prize_in_stakes = 3;
/// A pair whose first rewards were all alike may yet pay a prize, so its noise counts as at least
/// this share of the prior's scale.
constexpr double least_noise_share = 0.15;

}  // namespace

// A prior as wide as the rewards seen would never promise a prize that pays for the way to it. So
// it is as wide as the whole way's worth of them, times the odds that a step pays other than is
// typical. An agent that settles for a small reward in every step thus widens its own prior until
// it explores again, and one that earns a rare prize does not.
NormalGamma learn_reward_prior(std::span<const NormalGammaPotential> pairs, double highest,
                               double width, double way) {
  std::vector<double> means;
  double variances = 0;
  double repeated = 0;
  for (const NormalGammaPotential& pair : pairs) {
    if (pair.size() > 0) means.push_back(pair.average());
    if (pair.size() < 2) continue;
    variances += pair.scatter() / static_cast<double>(pair.size() - 1);
    ++repeated;
  }
  const double typical = middle_of(means);
  // Only what lies above counts, as a cliff says nothing of the size of a prize.
  const double headroom =
      highest - typical > 1e-9 * width && !is_double_rounding(highest - typical, highest)
          ? highest - typical
          : width;
  double unusual = 0;
  double usual = 0;  // The typical pair keeps it above 0.
  for (const NormalGammaPotential& pair : pairs) {
    const double distance = std::min(std::abs(pair.average() - typical) / headroom, 1.0);
    unusual += static_cast<double>(pair.size()) * distance;
    usual += static_cast<double>(pair.size()) * (1 - distance);
  }
  const double scale = headroom * std::max(prize_in_stakes * way * unusual / usual, 1.0);
  const double variance =
      std::max(variances / std::max(repeated, 1.0), square(least_noise_share * scale));
  return {.mean = typical,
          .count = std::min(variance / square(scale), 1.0),
          .shape = 1,
          .rate = variance};
}

}  // namespace lapsrl::detail
