#pragma once

// Estimates with intervals, which are all two-sided and at 95%. Values must be finite.

#include <optional>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

struct Interval {
  double low = 0;
  double high = 0;

  bool contains(double value) const { return low <= value && value <= high; }
};

struct Estimate {
  double value = 0;
  /// Absent where the data cannot bound the value, as with one run.
  std::optional<Interval> interval{};
};

/// The mean of a stream of values and its standard error, by Welford's update.
class RunningMean {
 public:
  void add(double value) {
    const long double shift = value - mean_;
    mean_ += shift / static_cast<long double>(++count_);
    squares_ += shift * (value - mean_);
  }

  Index count() const { return count_; }
  double mean() const { return static_cast<double>(mean_); }
  /// The sum of the values' squared distances from the mean.
  double squares() const { return static_cast<double>(squares_); }
  /// Requires two values.
  double standard_error() const;
  /// The mean with Student's t interval.
  Estimate estimate() const;

 private:
  // The regret of a diverging system can be too large to square as a double.
  long double mean_ = 0;
  long double squares_ = 0;
  Index count_ = 0;
};

namespace detail {

/// How many deviations a 95% interval of a Gaussian reaches from its mean.
inline constexpr double normal_critical = 1.959963984540054;

/// The interval from `low` to `high`, unless an end is not finite.
std::optional<Interval> finite_interval(double low, double high);

/// How many standard errors Student's t interval reaches from the mean of `count` values, at
/// least 2.
double student_critical(Index count);

}  // namespace detail

/// Wilson's interval for a chance, where `share` of `count` trials succeeded. The count is
/// positive, and need not be whole.
Interval wilson_interval(double share, double count);

}  // namespace lapsrl
