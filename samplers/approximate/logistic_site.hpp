#pragma once

#include <lapsrl/samplers/approximate/score_gaussian.hpp>

namespace lapsrl::detail {

struct MatchedSite {
  Site site{};
  double misfit = 0;  ///< The size of the skewness of the exact product.
};

/// The site whose product with the Gaussian `cavity` has the mean and the variance of that
/// Gaussian's product with sigmoid(s).
MatchedSite logistic_site(Moments cavity);

}  // namespace lapsrl::detail
