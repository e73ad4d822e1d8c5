#pragma once

// Quantiles. Those of distributions are from Boost.Math, which is slow to compile and so is
// included once.

#include <span>

namespace lapsrl::detail {

/// The median of at least one value, or the upper of the middle two.
double middle_of(std::span<const double> values);

/// Of Student's t with `degrees` of freedom.
double student_cdf(double degrees, double t);
double student_quantile(double degrees, double level);

/// The inverse of std::erfc, for `value` strictly between 0 and 2.
double inverse_erfc(double value);

}  // namespace lapsrl::detail
