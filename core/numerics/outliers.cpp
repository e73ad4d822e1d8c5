#include <algorithm>

#include <lapsrl/core/numerics/outliers.hpp>

namespace lapsrl::detail {

void Outliers::add_reward(Index quantity, double value, Index steps) {
  constexpr Index reach = 10;  // In widths of the core. The tails of contacts stay well within it.
  Extremes& seen = extremes_[quantity];
  ValueRange& range = ranges_[quantity];
  seen.add(value);
  range = seen.range(reach);
  if (steps > reach) {
    const ValueRange generous = seen.range(static_cast<double>(steps));
    range.high = generous.high;
    range.high_fence = generous.high_fence;
  }
  range.high = std::max(range.high, believed_[quantity]);
  range.high_fence = std::max(range.high_fence, range.high);
}

bool Outliers::has_outlier(const Eigen::Ref<const Vector>& values) const {
  for (Index j = 0; j < values.size(); ++j) {
    if (ranges_[j].is_outlier(values[j])) return true;
  }
  return false;
}

double Outliers::tamed(Index quantity, double value) const {
  const ValueRange& range = ranges_[quantity];
  return range.is_outlier(value) ? std::clamp(value, range.low, range.high) : value;
}

void Outliers::tame(Eigen::Ref<Matrix> rows) const {
  for (Index j = 0; j < rows.cols() && rows.rows() > 0; ++j) {
    auto values = rows.col(j);
    if (!ranges_[j].is_outlier(values.minCoeff()) && !ranges_[j].is_outlier(values.maxCoeff()))
      continue;
    for (double& value : values) value = tamed(j, value);
  }
}

}  // namespace lapsrl::detail
