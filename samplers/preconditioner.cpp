#include <cmath>
#include <utility>

#include <lapsrl/core/detail/dense.hpp>
#include <lapsrl/samplers/detail/saved_ranges.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl {

Preconditioner Preconditioner::diagonal(Vector scales) {
  Preconditioner made;
  made.scales_ = std::move(scales);
  return made;
}

std::optional<Preconditioner> Preconditioner::inverse_of(const Matrix& hessian) {
  if (!hessian.allFinite() || hessian.diagonal().minCoeff() <= 0) return {};
  if (hessian.rows() == 1) return diagonal(Vector::Constant(1, 1 / std::sqrt(hessian(0, 0))));
  Matrix lower = hessian;
  if (!detail::factor_cholesky(lower)) return {};
  Preconditioner made;
  made.inverse_ = lower.transpose().triangularView<Eigen::Upper>();
  made.factor_ = detail::inverse_transpose(lower);
  made.log_determinant_ = -made.inverse_.diagonal().array().log().sum();
  return made;
}

bool Preconditioner::invert(const Matrix& hessian) {
  if (scales_.size() == 1 && hessian.rows() == 1 && std::isnormal(hessian(0, 0)) &&
      hessian(0, 0) > 0) {
    scales_[0] = 1 / std::sqrt(hessian(0, 0));
    return true;
  }
  std::optional<Preconditioner> made = inverse_of(hessian);
  if (made) *this = std::move(*made);
  return made.has_value();
}

Preconditioner Preconditioner::absolute_inverse_of(const Matrix& hessian) {
  // Scaling to a unit diagonal first makes the accuracy independent of the coordinates' units.
  const Vector units = hessian.diagonal().cwiseAbs().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
  if (hessian.rows() == 1) return diagonal(units);
  const Matrix scaled = units.asDiagonal() * hessian * units.asDiagonal();
  const auto [values, vectors] = detail::symmetric_eigensystem(scaled);
  const Vector roots = values.cwiseAbs().cwiseMax(1e-15).cwiseSqrt();
  Preconditioner made;
  made.factor_ = detail::times_transpose(
      units.asDiagonal() * vectors * roots.cwiseInverse().asDiagonal(), vectors);
  made.inverse_ = detail::times_transpose(vectors * roots.asDiagonal(), vectors);
  made.inverse_ *= units.cwiseInverse().asDiagonal();
  made.log_determinant_ = units.array().log().sum() - roots.array().log().sum();
  return made;
}

void Preconditioner::displace_dense(const Vector& z, Vector& x) const {
  detail::add_times(factor_, z, x);
}

void Preconditioner::whiten_gradient_dense(const Vector& gradient, Vector& white) const {
  detail::set_transpose_times(factor_, gradient, white);
}

void Preconditioner::whiten(const Vector& offset, Vector& z) const {
  if (is_dense()) {
    z.setZero(offset.size());
    detail::add_times(inverse_, offset, z);
  } else {
    z = offset.cwiseQuotient(scales_);
  }
}

Vector Preconditioner::axis(Index axis) const {
  if (is_dense()) return factor_.col(axis);
  return scales_[axis] * Vector::Unit(dimension(), axis);
}

void Preconditioner::stretch(const Vector& factors) {
  for (Index j = 0; j < factors.size(); ++j) {
    if (is_dense()) {
      factor_.col(j) *= factors[j];
      inverse_.row(j) /= factors[j];
      log_determinant_ += std::log(factors[j]);
    } else {
      scales_[j] *= factors[j];
    }
  }
}

Matrix Preconditioner::inverse() const {
  return is_dense() ? inverse_ : Matrix(scales_.cwiseInverse().asDiagonal());
}

Vector Preconditioner::conditional_scales() const {
  return is_dense() ? Vector(inverse_.colwise().norm().cwiseInverse()) : scales_;
}

void Preconditioner::persist(Archive& archive, Index dimension) {
  if (archive.loading() ? archive.has("scales") : !is_dense()) {
    archive("scales", scales_, dimension);
    return archive.require(detail::saved::all_positive(scales_), "a scale is not positive");
  }
  archive("factor", factor_, dimension, dimension);
  archive("inverse", inverse_, dimension, dimension);
  archive("log determinant", log_determinant_, detail::saved::energies);
}

}  // namespace lapsrl
