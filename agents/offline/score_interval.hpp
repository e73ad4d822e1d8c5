#pragma once

// An interval for a mean that a few large terms may carry, such as weighted rewards that are mostly
// 0.
//
// A sample that missed the large terms has both a low mean and a low variance, so Student's
// interval ends too soon. Like Wilson's, this one tests each mean against the variance that would
// go with it. If a shift of the mean comes from more or fewer terms of the size `jump`, then
//
//   variance(shift) = variance + shift * jump / n,
//
// and the interval holds the shifts with shift^2 <= z^2 variance(shift). As n grows, the second
// term fades and the interval becomes Student's.

#include <optional>

#include <lapsrl/core/estimate.hpp>
#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// The mean of the positive `values`, each weighted by its size to the `power`: the size of the
/// terms that make up their sum (1) or their variance (2). It is 0 if there is none.
double typical_size(const Eigen::ArrayXd& values, int power = 1);

/// That of the positive `deviations` less that of the negative ones. For values of 0 or 1 about
/// their mean p it is 1 - 2p, which is the slope of Wilson's variance.
double typical_jump(const Eigen::ArrayXd& deviations, int power = 1);

struct ScoreIntervalOptions {
  /// How many equal terms the sample is worth, for Student's t.
  double effective_count = 0;
  /// That of terms which the sample may have missed. The interval allows for it and for the
  /// sample's own.
  std::optional<double> unseen_jump{};
  /// Multiplies the critical value, which at 1 gives 95%.
  double stretch = 1;
};

/// For an estimate `value` which errs as the mean of `terms` does. Absent if there are under two,
/// or if it would have no width.
std::optional<Interval> score_interval(double value, const Eigen::ArrayXd& terms,
                                       const ScoreIntervalOptions& options);

}  // namespace lapsrl::detail
