#pragma once

// Eigen's matrix products and decompositions. Each takes seconds to compile, so the library uses
// them through these functions alone. Outputs are not inputs, unless they say so.

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// a b, a' b and a b'.
Matrix times(const Matrix& a, const Matrix& b);
Matrix transpose_times(const Matrix& a, const Matrix& b);
Matrix times_transpose(const Matrix& a, const Matrix& b);

/// y += a x, and y = a' x.
void add_times(const Matrix& a, const Vector& x, Vector& y);
void set_transpose_times(const Matrix& a, const Vector& x, Vector& y);

/// Overwrites the lower triangle of a symmetric matrix with L, where L L' is the matrix. Returns
/// false unless it is positive definite. The functions below read only that triangle.
bool factor_cholesky(Matrix& matrix);
/// values <- (L L')^-1 values.
void solve_cholesky(const Matrix& lower, Matrix& values);
void solve_cholesky(const Matrix& lower, Vector& values);
/// values <- L^-1 values.
void solve_lower(const Matrix& lower, Vector& values);
/// The inverse of L'.
Matrix inverse_transpose(const Matrix& lower);

/// a^-1 b, by LU decomposition with partial pivoting.
Matrix solve(const Matrix& a, const Matrix& b);
/// The shortest x with a x = b, where `a` may be singular.
Vector least_norm_solve(const Matrix& a, const Vector& b);

struct Eigensystem {
  Vector values;   ///< In rising order.
  Matrix vectors;  ///< A column for each.
};

Eigensystem symmetric_eigensystem(const Matrix& matrix);
Vector symmetric_eigenvalues(const Matrix& matrix);

}  // namespace lapsrl::detail
