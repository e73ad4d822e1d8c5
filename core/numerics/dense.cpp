#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>

#include <lapsrl/core/numerics/dense.hpp>

namespace lapsrl::detail {

Matrix times(const Matrix& a, const Matrix& b) { return a * b; }
Matrix transpose_times(const Matrix& a, const Matrix& b) { return times(a.transpose(), b); }
Matrix times_transpose(const Matrix& a, const Matrix& b) { return times(a, b.transpose()); }

void add_times(const Matrix& a, const Vector& x, Vector& y) { y.noalias() += a * x; }

void set_transpose_times(const Matrix& a, const Vector& x, Vector& y) {
  y.noalias() = a.transpose() * x;
}

bool factor_cholesky(Matrix& matrix) {
  return Eigen::LLT<Eigen::Ref<Matrix>>(matrix).info() == Eigen::Success;
}

void solve_cholesky(const Matrix& lower, Matrix& values) {
  lower.triangularView<Eigen::Lower>().solveInPlace(values);
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(values);
}

void solve_cholesky(const Matrix& lower, Vector& values) {
  lower.triangularView<Eigen::Lower>().solveInPlace(values);
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(values);
}

void solve_lower(const Matrix& lower, Vector& values) {
  lower.triangularView<Eigen::Lower>().solveInPlace(values);
}

Matrix inverse_transpose(const Matrix& lower) {
  Matrix inverse = Matrix::Identity(lower.rows(), lower.rows());
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(inverse);
  return inverse;
}

Matrix solve(const Matrix& a, const Matrix& b) { return a.partialPivLu().solve(b); }

Vector least_norm_solve(const Matrix& a, const Vector& b) {
  return a.completeOrthogonalDecomposition().solve(b);
}

Eigensystem symmetric_eigensystem(const Matrix& matrix) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Vector symmetric_eigenvalues(const Matrix& matrix) {
  return Eigen::SelfAdjointEigenSolver<Matrix>(matrix, Eigen::EigenvaluesOnly).eigenvalues();
}

}  // namespace lapsrl::detail
