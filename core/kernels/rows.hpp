#pragma once

// The inner loops of potentials, in double precision.

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// `count` rows of a table, each of which begins with `features` values.
struct RowBatch {
  const double* table;
  Index stride;
  Index features;
  const Index* indices;  ///< Null for the first rows.
  Index count;
};

/// With m = features . weights, each returns a sum over the rows and adds its gradient.
/// The term is log(1 + exp(-m)).
double logistic_energy(const RowBatch& rows, const double* weights, double* gradient);
/// The term is (m - target)^2 / 2, where the target follows the features.
double squared_energy(const RowBatch& rows, const double* weights, double* gradient);

/// Returns precision |x|^2 / 2 and adds its gradient.
/// With `overwrite`, it does not add to `gradient` but replaces it.
double ridge_energy(double precision, const double* x, Index count, double* gradient,
                    bool overwrite = false);

}  // namespace lapsrl::detail
