#pragma once

// Which differences between numbers are only rounding, by this program or by whatever wrote them.

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// What printing with six digits, or a few operations in single precision, leave of a relative
/// error.
inline constexpr double coarse_rounding = 1e-5;

/// Whether arithmetic in double precision explains a `difference` between numbers of this `size`.
bool is_double_rounding(double difference, double size);

/// The same, or in single precision. That is assumed only of a difference that is small in itself
/// too, as 1e7 + x is a real variable.
bool is_rounding(double difference, double size);

using Strided = Eigen::Ref<const Vector, 0, Eigen::InnerStride<>>;

/// Whether `values`, of which there is at least one, are one number but for rounding.
bool is_constant(const Strided& values);

/// Whether these are at least 0 and sum to 1, but for the decimals that they were rounded to.
bool are_chances(const Strided& values);

}  // namespace lapsrl::detail
