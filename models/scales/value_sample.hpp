#pragma once

#include <algorithm>
#include <vector>

#include <lapsrl/core/numerics/value_range.hpp>

namespace lapsrl {

/// A small sample of a quantity whose bulk matters, as a feature's does. Its core is the middle
/// 70%, so even a frequent code for a missing value is an outlier.
///
/// Where most values are one number, that is only counted, and the sample is of the others.
class ValueSample {
 public:
  /// Outliers have no part in the centre and the deviation.
  struct Summary {
    ValueRange range{};
    /// The number that most values are, if there is one, and otherwise their mean.
    double center = 0;
    /// The root of their mean squared distance from that, but at least an eighth of the core, so
    /// that a rare value does not seem far off.
    double deviation = 0;
  };

  void add(double value) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
    if (vote_.lead == 0 && repeats_ > 0) offer_repeats();
    vote_.add(value);
    if (value == vote_.leader && vote_.is_clear()) {
      ++repeats_;
    } else {
      offer(value);
    }
  }

  Index count() const { return vote_.count; }
  bool is_always(double value) const { return low_ >= value && high_ <= value; }
  bool has_outlier(const ValueRange& range) const {
    return range.is_outlier(low_) || range.is_outlier(high_);
  }
  /// Whether its values differ by no more than rounding. Requires one, as summary() does.
  bool is_constant() const;
  Summary summary() const;

  void persist(Archive& archive);

 private:
  void offer(double value) {
    if (++offered_ >= next_taken_) take(value);
  }
  void take(double value);
  /// For when the leader is about to change.
  void offer_repeats();
  ValueRange core() const;

  MajorityVote vote_;
  double low_ = infinity;
  double high_ = -infinity;
  Index repeats_ = 0;  ///< Of the leader, which were not offered to the sample.
  Index offered_ = 0;
  Index next_taken_ = 0;
  std::vector<double> sample_;
};

}  // namespace lapsrl
