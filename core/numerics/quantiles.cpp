#include <algorithm>
#include <vector>

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>

#include <lapsrl/core/numerics/quantiles.hpp>

namespace lapsrl::detail {

double middle_of(std::span<const double> values) {
  std::vector<double> ranked(values.begin(), values.end());
  const auto middle = ranked.begin() + std::ssize(ranked) / 2;
  std::ranges::nth_element(ranked, middle);
  return *middle;
}

double student_cdf(double degrees, double t) { return cdf(boost::math::students_t(degrees), t); }

double student_quantile(double degrees, double level) {
  return quantile(boost::math::students_t(degrees), level);
}

double inverse_erfc(double value) {
  namespace policies = boost::math::policies;
  return boost::math::erfc_inv(value, policies::make_policy(policies::promote_double<false>()));
}

}  // namespace lapsrl::detail
