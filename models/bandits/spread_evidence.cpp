#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/bandits/spread_evidence.hpp>

namespace lapsrl::detail {
namespace {

const SpreadEvidence& spread_grid() {
  static const SpreadEvidence grid =
      SpreadEvidence::LinSpaced(std::log(0.005), std::log(5.0)).exp();
  return grid;
}

}  // namespace

SpreadEvidence evidence_of(Moments posterior, double present) {
  const double precision = std::max(1 / posterior.variance - 1, 0.0);
  const SpreadEvidence variance = (spread_grid() / present).square();
  const SpreadEvidence narrowing = 1 + precision * variance;
  return (square(posterior.mean / posterior.variance) * variance / narrowing - narrowing.log()) / 2;
}

double estimate_spread(const SpreadEvidence& evidence, double scale) {
  const SpreadEvidence ratio = spread_grid() / scale;
  const SpreadEvidence mass =
      (evidence - evidence.maxCoeff()).exp() * ratio / (1 + ratio.square()).square();
  return std::sqrt((mass * spread_grid().square()).sum() / mass.sum());
}

}  // namespace lapsrl::detail
