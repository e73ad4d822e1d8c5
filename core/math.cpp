#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <lapsrl/core/math.hpp>

namespace lapsrl {
namespace {

namespace policies = boost::math::policies;

/// A chain may try any point, and rejects one whose energy is not finite.
using Quiet = policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>;

}  // namespace

double log_gamma(double x) { return std::isfinite(x) ? boost::math::lgamma(x, Quiet()) : x * x; }

double digamma(double x) { return std::isfinite(x) ? boost::math::digamma(x, Quiet()) : x; }

double beta_cdf(double alpha, double beta, double x) {
  return boost::math::ibeta(alpha, beta, std::clamp(x, 0.0, 1.0), Quiet());
}

double beta_quantile(double alpha, double beta, double chance) {
  return boost::math::ibeta_inv(alpha, beta, chance, Quiet());
}

}  // namespace lapsrl
