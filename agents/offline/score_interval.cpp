#include <algorithm>
#include <cmath>

#include <lapsrl/agents/offline/score_interval.hpp>

namespace lapsrl::detail {

double typical_size(const Eigen::ArrayXd& values, int power) {
  const double largest = values.maxCoeff();
  if (largest <= 0) return 0;
  double total = 0;
  double weights = 0;
  for (const double value : values) {
    const double share = std::max(value, 0.0) / largest;  // Powers of the value could overflow.
    const double weight = power == 1 ? share : share * share;
    total += weight * share;
    weights += weight;
  }
  return largest * total / weights;
}

double typical_jump(const Eigen::ArrayXd& deviations, int power) {
  return typical_size(deviations, power) - typical_size(-deviations, power);
}

std::optional<Interval> score_interval(double value, const Eigen::ArrayXd& terms,
                                       const ScoreIntervalOptions& options) {
  if (terms.size() < 2) return {};
  RunningMean mean;
  for (const double term : terms) mean.add(term);
  const Index count = std::max<Index>(std::llround(options.effective_count), 2);
  const double plain_margin = options.stretch * student_critical(count) * mean.standard_error();
  const double z = options.stretch * normal_critical;
  const auto margin = [&](double jump) {
    const double shift = z * z * jump / static_cast<double>(2 * terms.size());
    return shift + std::hypot(plain_margin, shift);
  };
  const double own = typical_jump(terms - mean.mean(), 2);
  const double unseen = options.unseen_jump.value_or(own);
  const double low = value - margin(-std::min(own, unseen));
  const double high = value + margin(std::max(own, unseen));
  return low < high ? finite_interval(low, high) : std::nullopt;
}

}  // namespace lapsrl::detail
