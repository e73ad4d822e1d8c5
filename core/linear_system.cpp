#include <cmath>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/linear_system.hpp>
#include <lapsrl/core/numerics/rounding.hpp>

namespace lapsrl {
namespace {

/// What counts as rounding in a matrix that is scaled to a diagonal of ones.
constexpr double rounding = 1e-12;

void check_shape(std::string_view key, const Matrix& matrix, Index rows, Index columns) {
  if (matrix.rows() != rows || matrix.cols() != columns) {
    throw OptionError(std::string(key), fmt::format("must be {} by {}, but is {} by {}", rows,
                                                    columns, matrix.rows(), matrix.cols()));
  }
  if (matrix.size() == 0) throw OptionError(std::string(key), "is empty");
  if (!matrix.allFinite()) throw OptionError(std::string(key), "has a NaN or infinite entry");
}

}  // namespace

LinearSystem::LinearSystem(Matrix dynamics, Matrix input, QuadraticCost weights)
    : A(std::move(dynamics)), B(std::move(input)), cost(std::move(weights)) {}

void LinearSystem::check() const {
  check_shape("A", A, states(), states());
  check_shape("B", B, states(), inputs());
  detail::semidefinite_root("Q", cost.Q, states());
  if (detail::semidefinite_root("R", cost.R, inputs()).col(inputs() - 1).isZero(0)) {
    throw OptionError("R", "must be positive definite, but some input costs nothing");
  }
}

// Cholesky's method with the largest pivot first, so a matrix of rank r fills r columns.
Matrix detail::semidefinite_root(std::string_view key, const Matrix& matrix, Index size) {
  check_shape(key, matrix, size, size);
  const Vector scale = matrix.diagonal().cwiseAbs().cwiseSqrt();
  Matrix scaled(size, size);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      const double unit = scale[i] * scale[j];
      if (std::abs(matrix(i, j) - matrix(j, i)) > coarse_rounding * unit) {
        throw OptionError(
            std::string(key),
            fmt::format("must be symmetric, but has {} at [{}][{}] and {} at [{}][{}]",
                        matrix(i, j), i, j, matrix(j, i), j, i));
      }
      scaled(i, j) = matrix(i, j) == 0 ? 0 : (matrix(i, j) + matrix(j, i)) / (2 * unit);
    }
  }
  // A singular matrix whose entries were rounded, to four decimals or more, is a little indefinite.
  for (const auto& [least_pivot, most_left] : {std::pair(rounding, 100 * rounding), {1e-4, 3e-4}}) {
    Matrix rest = scaled;
    Matrix root = Matrix::Zero(size, size);
    for (Index k = 0, pivot = 0; k < size && rest.diagonal().maxCoeff(&pivot) > least_pivot; ++k) {
      const Vector column = rest.col(pivot) / std::sqrt(rest(pivot, pivot));
      rest -= column.lazyProduct(column.transpose());
      root.col(k) = scale.cwiseProduct(column);
    }
    if ((rest.array().abs() <= most_left).all()) return root;
  }
  throw OptionError(std::string(key),
                    "must be positive semidefinite, but has a negative eigenvalue");
}

}  // namespace lapsrl
