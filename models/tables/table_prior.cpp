#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/tables/table_blocks.hpp>

namespace lapsrl::detail {
namespace {

// A prior as wide as the rewards seen would never promise a prize that pays for the way to it. So
// it is as wide as the whole way's worth of them, times the odds that a step pays other than is
// typical. An agent that settles for a small reward in every step thus widens its own prior until
// it explores again, and one that earns a rare prize does not.
double prize_scale(const std::vector<TriedPair>& pairs, double typical, double headroom,
                   double way) {
  // At 1, some runs never cross a deep sea. A wider prior lures for longer towards states that
  // cannot be reached.
  constexpr double prize_in_stakes = 3;
  double unusual = 0;
  double usual = 0;  // The typical pair keeps it above 0.
  for (const TriedPair& pair : pairs) {
    const double distance = std::min(std::abs(pair.reward.average() - typical) / headroom, 1.0);
    unusual += static_cast<double>(pair.tries) * distance;
    usual += static_cast<double>(pair.tries) * (1 - distance);
  }
  return headroom * std::max(prize_in_stakes * way * unusual / usual, 1.0);
}

/// The mean variance of the pairs that have been repeated, with one more that is noisy.
double pooled_variance(const std::vector<TriedPair>& pairs, double headroom) {
  double variances = square(0.15 * headroom);
  double repeated = 1;
  for (const TriedPair& pair : pairs) {
    if (pair.tries < 2) continue;
    variances += pair.reward.scatter() / static_cast<double>(pair.tries - 1);
    ++repeated;
  }
  return variances / repeated;
}

}  // namespace

LearnedRewards learn_rewards(const std::vector<TriedPair>& pairs, double highest, double width,
                             double way) {
  std::vector<double> means;
  means.reserve(pairs.size());
  for (const TriedPair& pair : pairs) means.push_back(pair.reward.average());
  const double typical = middle_of(means);
  // Only what lies above counts, as a cliff says nothing of the size of a prize.
  const double headroom =
      highest - typical > 1e-9 * width && !is_double_rounding(highest - typical, highest)
          ? highest - typical
          : width;
  const double variance = pooled_variance(pairs, headroom);
  constexpr double shape = 2;
  return {{.mean = typical,
           .count = std::clamp(variance / square(width), 1e-9, 1.0),
           .shape = shape,
           .rate = shape * variance},
          prize_scale(pairs, typical, headroom, way)};
}

}  // namespace lapsrl::detail
