#pragma once

#include <cmath>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// The root mean square distance of at least one value from their mean.
inline double deviation_of(const Eigen::Ref<const Eigen::ArrayXd>& values) {
  return std::sqrt((values - values.mean()).square().mean());
}

}  // namespace lapsrl::detail
