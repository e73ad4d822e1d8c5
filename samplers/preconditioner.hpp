#pragma once

#include <optional>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl {

class Archive;

/// A linear change of coordinates x = S z, chosen so that a posterior is about N(0, I) in z.
/// S S' is the matrix that multiplies the gradient in a preconditioned Langevin step.
/// In the functions below, input and output are different vectors of the right length.
class Preconditioner {
 public:
  Preconditioner() = default;

  static Preconditioner identity(Index dimension) { return diagonal(Vector::Ones(dimension)); }
  /// S = diag(scales). Requires positive scales.
  static Preconditioner diagonal(Vector scales);
  /// S = diag(scales) (I + U diag(stretches - 1) U'), where `directions` has the orthonormal
  /// columns of U. Such an S serves only to displace and to whiten.
  static Preconditioner low_rank(Vector scales, Matrix directions, Vector stretches);
  /// S S' = hessian^-1, by Cholesky's method. Empty unless `hessian` is positive definite.
  static std::optional<Preconditioner> inverse_of(const Matrix& hessian);
  /// S = root^-1, for an upper triangle with a positive diagonal.
  static Preconditioner inverse_of_root(const Matrix& root);
  /// Becomes inverse_of(hessian), and returns false where that is empty. For one parameter, it
  /// allocates only the first time.
  bool invert(const Matrix& hessian);
  /// The same as inverse_of() for any finite symmetric matrix, whose eigenvalues count by their
  /// size. Of all such S, this one keeps the axes of z closest to those of x.
  static Preconditioner absolute_inverse_of(const Matrix& hessian);

  Index dimension() const { return is_dense() ? factor_.rows() : scales_.size(); }
  bool is_dense() const { return inverse_.size() > 0; }
  /// Empty unless it is of low rank.
  const Vector& stretches() const { return stretches_; }
  /// The diagonal of an S that is not dense.
  const Vector& scales() const { return scales_; }
  Vector& scales() { return scales_; }
  double log_determinant() const {
    return is_dense() ? log_determinant_
                      : scales_.array().log().sum() + stretches_.array().log().sum();
  }

  /// x += S z.
  void displace(const Vector& z, Vector& x) const {
    if (factor_.size() > 0) return displace_dense(z, x);
    for (Index i = 0; i < z.size(); ++i) x[i] += scales_[i] * z[i];
  }
  /// white = S' gradient: the gradient with respect to z.
  void whiten_gradient(const Vector& gradient, Vector& white) const {
    if (factor_.size() > 0) return whiten_gradient_dense(gradient, white);
    for (Index i = 0; i < gradient.size(); ++i) white[i] = scales_[i] * gradient[i];
  }
  /// z = S^-1 offset.
  void whiten(const Vector& offset, Vector& z) const;

  /// The dense product of this S and that of `inner`.
  Preconditioner after(const Preconditioner& inner) const;

  /// Column `axis` of S.
  Vector axis(Index axis) const;
  /// Multiplies each column of S by its factor.
  void stretch(const Vector& factors);
  /// S^-1, as a full matrix.
  Matrix inverse() const;
  /// The deviation of each coordinate of S z when all the others are held fixed.
  Vector conditional_scales() const;

  void persist(Archive& archive, Index dimension);

 private:
  void displace_dense(const Vector& z, Vector& x) const;
  void whiten_gradient_dense(const Vector& gradient, Vector& white) const;
  /// z <- (I + U diag(stretches^power - 1) U') z, for a power of 1 or -1.
  void correct(Vector& z, int power) const;

  Vector scales_;  ///< Of an S that is not dense.
  Vector stretches_;
  Matrix factor_;               ///< A dense S, or U.
  Matrix inverse_;              ///< Of a dense S.
  double log_determinant_ = 0;  ///< Of a dense S.
};

}  // namespace lapsrl
