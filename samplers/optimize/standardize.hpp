#pragma once

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// Throws InputError if there are too many features for standardizing_basis().
void check_standardizable(Index features);

/// A matrix B such that the rows of `features * B` point about evenly in all directions, as the
/// paper's do. A classifier x of those rows is the classifier B x of the original ones. Rows that
/// are far out weigh no more than others. Directions in which no row extends are dropped, so B may
/// have fewer columns than rows. With `last_is_intercept`, the other columns are also centred.
/// Throws InputError if every feature is 0, or there are over 2,000.
Matrix standardizing_basis(const Matrix& features, bool last_is_intercept);

}  // namespace lapsrl::detail
