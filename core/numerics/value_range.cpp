#include <algorithm>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/numerics/value_range.hpp>

namespace lapsrl {

ValueRange ValueRange::round_core(double low, double high, double reach) {
  if (detail::is_rounding(high - low, low)) return {low, high};
  return {low, high, low - reach * (high - low), high + reach * (high - low)};
}

void ValueRange::cover(double value) {
  if (is_outlier(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

void ValueRange::persist(Archive& archive) {
  archive("low", low, any_value);
  archive("high", high, Range{low, largest_option});
  archive("low fence", low_fence, Range{-infinity, low});
  archive("high fence", high_fence, Range{high, infinity});
}

void MajorityVote::persist(Archive& archive) {
  archive("count", count);
  archive("leader", leader, any_value);
  archive("lead", lead, 0, count);
}

}  // namespace lapsrl
