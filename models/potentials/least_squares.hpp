#pragma once

#include <optional>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// The deviation of the least-squares residuals, with the rows less the rank of the features as
/// their degrees of freedom. Empty if the features fit the target but for rounding.
std::optional<double> residual_deviation(const Matrix& features, bool intercept,
                                         const Vector& target);

}  // namespace lapsrl::detail
