#include <algorithm>
#include <cmath>
#include <span>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/detail/rounding.hpp>
#include <lapsrl/models/scales/running_scale.hpp>

namespace lapsrl {

void ValueRange::persist(Archive& archive) {
  archive("low", low, any_value);
  archive("high", high, Range{low, largest_option});
  archive("low fence", low_fence, Range{-infinity, low});
  archive("high fence", high_fence, Range{high, infinity});
  archive("centre", center, any_value);
  archive("deviation", deviation, non_negative);
}

void RunningScale::add_to_ends(double value) {
  Index place = count_ - 1;
  if (count_ > 2 * kept) {
    place = value < ends_[kept - 1] ? kept - 1 : kept;
    add_to_sums(ends_[place]);
  }
  ends_[place] = value;
  std::ranges::sort(std::span(ends_).first(ends().size()));
  if (count_ <= 2 * kept) anchor_ = ends_[count_ / 2];
}

bool RunningScale::is_constant() const { return detail::is_constant(ends()); }

bool RunningScale::has_outlier(const ValueRange& extent) const {
  return extent.is_outlier(ends().minCoeff()) || extent.is_outlier(ends().maxCoeff());
}

ValueRange RunningScale::extent(double reach) const {
  const auto sorted = ends();
  const Index last = sorted.size() - 1;
  // Where most values are one number, as in sparse rewards, only the others tell what is usual.
  const auto telling = static_cast<double>(std::max(count_ - lead_, std::min<Index>(count_, 10)));
  Index trimmed = std::min(static_cast<Index>(std::log10(telling)), kept - 1);
  const auto core = [&] { return sorted[last - trimmed] - sorted[trimmed]; };
  while (trimmed > 0 && detail::is_rounding(core(), sorted[trimmed])) --trimmed;

  ValueRange found{.low = sorted[trimmed], .high = sorted[last - trimmed]};
  if (!detail::is_rounding(core(), found.low)) {
    found.low_fence = found.low - reach * core();
    found.high_fence = found.high + reach * core();
  }
  auto count = static_cast<double>(count_ - sorted.size());
  double sum = sum_;
  double squares = squares_;
  for (const double value : sorted) {
    if (found.is_outlier(value)) continue;
    found.low = std::min(found.low, value);
    found.high = std::max(found.high, value);
    ++count;
    sum += value - anchor_;
    squares += square(value - anchor_);
  }
  const double mean = anchor_ + sum / count;
  const double variance = std::max(squares / count - square(sum / count), 0.0);
  found.center = 2 * lead_ > count_ ? usual_ : mean;
  found.deviation = std::max(std::sqrt(variance + square(mean - found.center)), core() / 8);
  return found;
}

void RunningScale::persist(Archive& archive) {
  archive("count", count_);
  archive("usual", usual_, any_value);
  archive("lead", lead_, 0, count_);
  archive("anchor", anchor_, any_value);
  archive("sum", sum_, any_value);
  archive("squares", squares_, non_negative);
  Vector saved = ends();
  archive("ends", saved, saved.size());
  archive.require(std::ranges::is_sorted(saved) && (saved.array().abs() <= largest_option).all(),
                  "the ends are impossible");
  if (archive.loading()) std::ranges::copy(saved, ends_.begin());
}

}  // namespace lapsrl
