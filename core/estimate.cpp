#include <algorithm>
#include <cmath>

#include <lapsrl/core/estimate.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>

namespace lapsrl {

double detail::student_critical(Index count) {
  // A curve asks for the same count thousands of times in a row.
  thread_local std::pair<Index, double> last;
  if (last.first != count) last = {count, student_quantile(static_cast<double>(count - 1), 0.975)};
  return last.second;
}

std::optional<Interval> detail::finite_interval(double low, double high) {
  if (!std::isfinite(low) || !std::isfinite(high)) return {};
  return Interval{low, high};
}

double RunningMean::standard_error() const {
  const auto count = static_cast<long double>(count_);
  return static_cast<double>(std::sqrt(squares_ / (count - 1) / count));
}

Estimate RunningMean::estimate() const {
  if (count_ < 2) return {mean()};
  const double error = standard_error();
  // Values that cancel, as the differences of two equal scores do, leave a residue of rounding.
  const double value = std::abs(mean()) < 1e-12 * error ? 0 : mean();
  const double margin = detail::student_critical(count_) * error;
  return {value, detail::finite_interval(value - margin, value + margin)};
}

Interval wilson_interval(double share, double count) {
  constexpr double z = detail::normal_critical;
  const double successes = share * count;
  const double center = (successes + z * z / 2) / (count + z * z);
  const double margin = z * std::sqrt(successes * (1 - share) + z * z / 4) / (count + z * z);
  return {std::clamp(center - margin, 0.0, share), std::clamp(center + margin, share, 1.0)};
}

}  // namespace lapsrl
