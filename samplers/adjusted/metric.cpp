// With X = Cov(x) and G = Cov(gradient), the best S S' is the solution C of C G C = X. On a
// Gaussian that is its covariance exactly, from any draws that span the space.

#include <vector>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/samplers/adjusted/metric.hpp>
#include <lapsrl/samplers/diagnostics.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>

namespace lapsrl::detail {
namespace {

/// Added to both covariances, relative to their size. Its square must outlast rounding.
constexpr double shrinkage = 1e-6;
/// Below this share of the greatest, an eigenvalue of a Gram matrix has too few digits.
constexpr double least_spanned = 1e-9;
/// A variance within this factor of 1 costs little, and may be noise, so it is not corrected.
constexpr double harmless = 2;
/// A correction of the deviation by more than this may have been held back by the shrinkage.
constexpr double extreme_stretch = 10;
/// Where the gradient hardly changed, a scale is at most this many times the draws' spread.
constexpr double boldest_if_smooth = 100;
constexpr double boldest_if_walled = 1;

/// Orthonormal columns that span those of both matrices.
Matrix common_span(const Matrix& a, const Matrix& b) {
  if (a.rows() <= 2 * a.cols()) return Matrix::Identity(a.rows(), a.rows());
  Matrix both(a.rows(), 2 * a.cols());
  both << a, b;
  const auto [values, vectors] = symmetric_eigensystem(transpose_times(both, both));
  const Index rank = (values.array() > least_spanned * values.maxCoeff()).count();
  return times(both,
               vectors.rightCols(rank) * values.tail(rank).array().rsqrt().matrix().asDiagonal());
}

Vector fit_scales(const Matrix& moves, const Matrix& changes, double boldest) {
  const Eigen::ArrayXd spread = moves.rowwise().norm();
  return (spread / changes.rowwise().norm().array()).sqrt().min(boldest * spread);
}

/// The eigenvectors of C, within the span of the columns.
Matrix principal_directions(const Matrix& moves, const Matrix& changes) {
  const Matrix basis = common_span(moves, changes);
  const double floor = shrinkage * moves.squaredNorm() / static_cast<double>(basis.cols());
  const auto covariance = [&](const Matrix& columns) {
    const Matrix projected = transpose_times(basis, columns);
    Matrix product = times_transpose(projected, projected);
    product.diagonal().array() += floor;
    return product;
  };
  // With G = L L', C = L'^-1 (L' X L)^1/2 L^-1.
  Matrix lower = covariance(changes);
  if (!factor_cholesky(lower)) return Matrix(moves.rows(), 0);
  lower.triangularView<Eigen::StrictlyUpper>().setZero();
  const auto [values, vectors] =
      symmetric_eigensystem(transpose_times(lower, times(covariance(moves), lower)));
  const Vector roots = values.cwiseMax(0).cwiseSqrt().cwiseSqrt();
  const Matrix root = times(inverse_transpose(lower), vectors * roots.asDiagonal());
  return times(basis, symmetric_eigensystem(times_transpose(root, root)).vectors);
}

// Half of the draws give the directions, and the other half how far to stretch each. A direction
// that was only noise then needs no stretch.
Preconditioner fit_low_rank(Matrix moves, Matrix changes, double boldest) {
  const Vector scales = fit_scales(moves, changes, boldest);
  moves.array().colwise() /= scales.array();
  changes.array().colwise() *= scales.array();
  const auto half = [](const Matrix& columns, Index first) -> Matrix {
    return columns(Eigen::indexing::all, Eigen::seqN(first, columns.cols() / 2, 2));
  };
  const Matrix directions = principal_directions(half(moves, 0), half(changes, 0));
  const Vector stretches = fit_scales(transpose_times(directions, half(moves, 1)),
                                      transpose_times(directions, half(changes, 1)), boldest);
  std::vector<Index> kept;
  for (Index j = 0; j < stretches.size(); ++j) {
    const double variance = square(stretches[j]);
    if (variance > harmless || (variance > 0 && variance < 1 / harmless)) kept.push_back(j);
  }
  return Preconditioner::low_rank(scales, directions(Eigen::indexing::all, kept), stretches(kept));
}

}  // namespace

Preconditioner fit_metric(Matrix moves, Matrix changes, const Preconditioner& last,
                          std::optional<Preconditioning> kind, bool walled) {
  const double boldest = walled ? boldest_if_walled : boldest_if_smooth;
  const Index dimension = moves.rows();
  Matrix white_moves(dimension, moves.cols());
  Matrix white_changes(dimension, moves.cols());
  Vector white(dimension);
  for (Index k = 0; k < moves.cols(); ++k) {
    last.whiten(moves.col(k), white);
    white_moves.col(k) = white;
    last.whiten_gradient(changes.col(k), white);
    white_changes.col(k) = white;
  }
  // Pairs from a funnel's neck or a heavy tail would outweigh all the others. Weighting both halves
  // of a pair alike keeps the fit exact on a Gaussian.
  const Matrix sizes = white_moves.colwise().squaredNorm() + white_changes.colwise().squaredNorm();
  const Vector weights =
      (sizes.array() + pooled_quantile(sizes, 0.5)).rsqrt().matrix().transpose().normalized();
  for (Matrix* columns : {&moves, &changes, &white_moves, &white_changes}) {
    *columns *= weights.asDiagonal();
  }
  const Vector scales = fit_scales(moves, changes, boldest);
  if (!(scales.array() > 0 && scales.array() < infinity).all()) return last;  // It has not moved.
  if (kind == Preconditioning::diagonal) return Preconditioner::diagonal(scales);
  if (kind == Preconditioning::none) {
    return Preconditioner::diagonal(Vector::Constant(dimension, scales.minCoeff()));
  }
  if (!kind) {
    Preconditioner fitted = fit_low_rank(moves, changes, boldest);
    const Eigen::ArrayXd stretches = fitted.stretches();
    const bool enough = 4 * stretches.size() <= dimension &&
                        (stretches.max(stretches.inverse()) < extreme_stretch).all();
    if (enough || dimension > dense_dimension_limit) return fitted;
  }
  // Correcting the last metric keeps what it knew, however ill-conditioned the posterior is.
  return last.after(fit_low_rank(white_moves, white_changes, boldest));
}

}  // namespace lapsrl::detail
