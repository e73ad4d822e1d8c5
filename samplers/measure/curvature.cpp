#include <algorithm>
#include <cmath>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>

namespace lapsrl::detail {
namespace {

/// Added to the curvature in the old frame, so that a flat place cannot give an infinite scale.
constexpr double ridge = 1e-4;

/// (S' H S) z, from a difference of gradients. Zero if U is not finite anywhere near.
Vector curvature_times(const Target& target, const ChainState& state, const Preconditioner& frame,
                       const Vector& z) {
  Vector product = Vector::Zero(z.size());
  for (const double length : {1e-3, -1e-3, 1e-6, -1e-6, 1e-9}) {
    ChainState near{.x = state.x};
    frame.displace(length * z, near.x);
    target.evaluate(near);
    if (near.energy == infinity) continue;
    frame.whiten_gradient((near.gradient - state.gradient) / length, product);
    break;
  }
  return product;
}

Preconditioner measure_dense(const Target& target, const ChainState& state,
                             const Preconditioner& guess) {
  const Index dimension = state.x.size();
  const Matrix inverse = guess.inverse();
  Matrix hessian(dimension, dimension);
  Matrix white = Matrix::Zero(dimension, dimension);
  if (!target.potential().curvature(state.x, hessian)) {
    hessian.setZero();
    for (Index j = 0; j < dimension; ++j) {
      white.col(j) = curvature_times(target, state, guess, Vector::Unit(dimension, j));
    }
    white = (0.5 * (white + white.transpose())).eval();
  }
  white.diagonal().array() += ridge;
  hessian += times(transpose_times(inverse, white), inverse);
  return hessian.allFinite() ? Preconditioner::absolute_inverse_of(hessian) : guess;
}

/// For random signs z, the mean square of (A z)_i is the squared length of row i of A. Unlike an
/// estimate of the diagonal, it is positive however noisy it is.
Preconditioner measure_diagonal(const Target& target, const ChainState& state, Preconditioner frame,
                                Rng& rng) {
  constexpr int probes = 24;
  Vector rows = Vector::Zero(state.x.size());
  for (int k = 0; k < probes; ++k) {
    rows +=
        curvature_times(target, state, frame, random_signs(rows.size(), rng)).cwiseAbs2() / probes;
  }
  if (rows.allFinite()) frame.stretch((rows.array().sqrt() + ridge).rsqrt());
  return frame;
}

}  // namespace

Vector random_signs(Index dimension, Rng& rng) {
  Vector signs(dimension);
  for (double& sign : signs) sign = rng() >> 63 == 0 ? 1 : -1;
  return signs;
}

Preconditioner prior_frame(const Potential& potential, Rng& rng) {
  constexpr Index pairs = 5;
  Vector first(potential.dimension());
  Vector second(potential.dimension());
  Matrix distances(pairs, potential.dimension());
  for (Index k = 0; k < pairs; ++k) {
    draw_start(potential, rng, first);
    draw_start(potential, rng, second);
    distances.row(k) = (first - second).cwiseAbs();
  }
  Vector scales(potential.dimension());
  for (Index j = 0; j < scales.size(); ++j) {
    std::sort(distances.col(j).begin(), distances.col(j).end());
    const double median = distances(pairs / 2, j);
    scales[j] = median > 0 && median < infinity ? median : 1;
  }
  return Preconditioner::diagonal(scales);
}

Vector prior_widths(const Potential& potential, Rng& rng) {
  constexpr int pairs = 32;
  Vector first(potential.dimension());
  Vector second(potential.dimension());
  Vector variances = Vector::Zero(potential.dimension());
  for (int k = 0; k < pairs; ++k) {
    potential.draw_prior(rng, first);
    potential.draw_prior(rng, second);
    variances += (first - second).cwiseAbs2() / (2 * pairs);
  }
  return variances.cwiseSqrt();
}

Preconditioner measure_frame(const Target& target, const ChainState& state,
                             const Preconditioner& guess, bool dense, Rng& rng) {
  return dense ? measure_dense(target, state, guess) : measure_diagonal(target, state, guess, rng);
}

bool resolves(const Preconditioner& frame, const Vector& x) {
  constexpr double finest_width = 1e-11;  // A thousandth of it leaves two digits of a double.
  return (frame.conditional_scales().array() > finest_width * x.array().abs()).all();
}

// In such a frame each curvature is about 1 or -1, so z - H z keeps only the part with the latter.
std::optional<Vector> concave_direction(const Target& target, const ChainState& state,
                                        const Preconditioner& frame, Rng& rng) {
  constexpr int projections = 3;
  Vector z(state.x.size());
  rng.fill_normal(z);
  for (int k = 0; k < projections; ++k) {
    z.normalize();
    const Vector bent = curvature_times(target, state, frame, z);
    if (z.dot(bent) < -0.5) {
      Vector step = Vector::Zero(z.size());
      frame.displace(z, step);
      return step;
    }
    z -= bent;
  }
  return std::nullopt;
}

Spectrum measure_spectrum(const Target& target, const ChainState& state,
                          const Preconditioner& frame, Rng& rng) {
  const Index most = std::min<Index>(state.x.size(), 100);
  Matrix tridiagonal = Matrix::Zero(most, most);
  Vector previous = Vector::Zero(state.x.size());
  Vector current = random_signs(state.x.size(), rng).normalized();
  Index size = 0;
  for (double link = 0; size < most;) {
    Vector next = curvature_times(target, state, frame, current) - link * previous;
    const double along = next.dot(current);
    tridiagonal(size, size) = along;
    if (size > 0) tridiagonal(size, size - 1) = link;
    ++size;
    next -= along * current;
    link = next.norm();
    if (!(link > 1e-6 * std::abs(along))) break;
    previous = std::exchange(current, next / link);
  }
  const Vector values = symmetric_eigenvalues(tridiagonal.topLeftCorner(size, size)).cwiseAbs();
  const double greatest = std::max(values.maxCoeff(), ridge);
  return {std::max(values.minCoeff(), 1e-12 * greatest), greatest};
}

}  // namespace lapsrl::detail
