#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/samplers/optimize/standardize.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index most_features = 2000;

/// Centres each column on its median, if it may, and divides it by its median distance from there.
/// Distances of 0, or of rounding, are left out, or a rare category would have no scale.
Matrix rescale_columns(const Matrix& features, bool last_is_intercept) {
  const Index last = features.cols() - 1;
  Matrix basis = Matrix::Zero(features.cols(), features.cols());
  for (Index j = 0; j <= last; ++j) {
    std::vector<double> values(features.col(j).begin(), features.col(j).end());
    const double center = last_is_intercept && j < last ? middle_of(values) : 0;
    for (double& value : values) value = std::abs(value - center);
    std::erase_if(values, [&](double distance) {
      return distance < 1e-150 || is_rounding(distance, center);
    });
    if (values.empty() || (center != 0 && is_constant(features.col(j)))) continue;
    basis(j, j) = 1 / middle_of(values);
    basis(last, j) -= center * basis(j, j);
  }
  return basis;
}

/// The sum of u u' over the directions u of the rows of `features * basis`.
Matrix scatter_of_directions(const Matrix& features, const Matrix& basis) {
  constexpr Index block = 1024;
  Matrix scatter = Matrix::Zero(basis.cols(), basis.cols());
  for (Index start = 0; start < features.rows(); start += block) {
    Matrix rows =
        times(features.middleRows(start, std::min(block, features.rows() - start)), basis);
    for (auto row : rows.rowwise()) row.stableNormalize();
    scatter += transpose_times(rows, rows);
  }
  return scatter;
}

}  // namespace

void check_standardizable(Index features) {
  if (features <= most_features) return;
  throw InputError(fmt::format("{} features are over the limit of {} for `standardize`", features,
                               most_features));
}

Matrix standardizing_basis(const Matrix& features, bool last_is_intercept) {
  check_standardizable(features.cols());
  if (!features.allFinite()) throw InputError("a feature is NaN or infinite");
  Matrix basis = rescale_columns(features, last_is_intercept);
  if (basis.isZero(0)) throw InputError("every feature is 0, so there is nothing to classify by");
  // Rounds of Tyler's fixed point for the scatter of directions. It has no limit when many rows
  // share a subspace, as those of a common category do, so a few rounds are better than many.
  for (int round = 0; round < 3; ++round) {
    const Eigensystem axes = symmetric_eigensystem(scatter_of_directions(features, basis));
    const Vector spreads = axes.values / axes.values.maxCoeff();  // Ascending.
    const Index rank = (spreads.array() > 1e-13).count();
    basis = times(basis, axes.vectors.rightCols(rank) *
                             spreads.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal());
  }
  return basis;
}

}  // namespace lapsrl::detail
