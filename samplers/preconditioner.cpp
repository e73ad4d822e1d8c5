#include <cmath>
#include <utility>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl {

Preconditioner Preconditioner::diagonal(Vector scales) {
  Preconditioner made;
  made.scales_ = std::move(scales);
  return made;
}

Preconditioner Preconditioner::low_rank(Vector scales, Matrix directions, Vector stretches) {
  Preconditioner made = diagonal(std::move(scales));
  made.factor_ = std::move(directions);
  made.stretches_ = std::move(stretches);
  return made;
}

std::optional<Preconditioner> Preconditioner::inverse_of(const Matrix& hessian) {
  if (!hessian.allFinite() || hessian.diagonal().minCoeff() <= 0) return {};
  if (hessian.rows() == 1) return diagonal(Vector::Constant(1, 1 / std::sqrt(hessian(0, 0))));
  Matrix lower = hessian;
  if (!detail::factor_cholesky(lower)) return {};
  return inverse_of_root(lower.transpose());
}

Preconditioner Preconditioner::inverse_of_root(const Matrix& root) {
  Preconditioner made;
  made.inverse_ = root.triangularView<Eigen::Upper>();
  made.factor_ = detail::inverse_transpose(root.transpose());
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

void Preconditioner::correct(Vector& z, int power) const {
  for (Index k = 0; k < stretches_.size(); ++k) {
    const double stretch = power > 0 ? stretches_[k] : 1 / stretches_[k];
    z += (stretch - 1) * factor_.col(k).dot(z) * factor_.col(k);
  }
}

void Preconditioner::displace_dense(const Vector& z, Vector& x) const {
  if (is_dense()) return detail::add_times(factor_, z, x);
  x += scales_.cwiseProduct(z);
  for (Index k = 0; k < stretches_.size(); ++k)
    x += (stretches_[k] - 1) * factor_.col(k).dot(z) * scales_.cwiseProduct(factor_.col(k));
}

void Preconditioner::whiten_gradient_dense(const Vector& gradient, Vector& white) const {
  if (is_dense()) return detail::set_transpose_times(factor_, gradient, white);
  correct(white = scales_.cwiseProduct(gradient), 1);
}

void Preconditioner::whiten(const Vector& offset, Vector& z) const {
  if (is_dense()) return detail::add_times(inverse_, offset, z.setZero(offset.size()));
  correct(z = offset.cwiseQuotient(scales_), -1);
}

Preconditioner Preconditioner::after(const Preconditioner& inner) const {
  Preconditioner made;
  made.factor_ = made.inverse_ = Matrix::Identity(dimension(), dimension());
  made.log_determinant_ = log_determinant() + inner.log_determinant();
  Vector between;
  Vector column;
  for (Index j = 0; j < dimension(); ++j) {
    inner.displace(made.factor_.col(j), between.setZero(dimension()));
    displace(between, column.setZero(dimension()));
    made.factor_.col(j) = column;
    whiten(made.inverse_.col(j), between);
    inner.whiten(between, column);
    made.inverse_.col(j) = column;
  }
  return made;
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
    if (archive.loading() ? archive.has("stretches") : stretches_.size() > 0) {
      archive("stretches", stretches_);
      archive("directions", factor_, dimension, stretches_.size());
    }
    using detail::saved::all_positive;
    return archive.require(all_positive(scales_) && all_positive(stretches_),
                           "a scale is not positive");
  }
  archive("factor", factor_, dimension, dimension);
  archive("inverse", inverse_, dimension, dimension);
  archive("log determinant", log_determinant_, detail::saved::energies);
}

}  // namespace lapsrl
