#include <cmath>
#include <numbers>
#include <utility>

#include <lapsrl/core/detail/quantiles.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/search/rollouts.hpp>

namespace lapsrl::detail {

Rollouts::Rollouts(const Dynamics& dynamics, double discount)
    : dynamics_(&dynamics),
      noisy_(dynamic_cast<const NoisyDynamics*>(&dynamics)),
      discount_(discount) {}

void Rollouts::start(Matrix states) {
  batch_.states = std::move(states);
  returns_.setZero(batch_.states.rows());
  weights_.setOnes(batch_.states.rows());
}

void Rollouts::step(const Matrix& actions, const Matrix& normals) {
  batch_.actions = actions;
  batch_.prepare_outcomes();
  if (normals.size() > 0) {
    noisy_->simulate_with(batch_, normals);
  } else {
    dynamics_->simulate(batch_);
  }
  for (Index i = 0; i < returns_.size(); ++i) {
    if (weights_[i] == 0) continue;
    const bool finite = std::isfinite(batch_.rewards[i] + batch_.next_states.row(i).sum());
    returns_[i] = finite ? returns_[i] + weights_[i] * batch_.rewards[i] : -infinity;
    weights_[i] *= finite && !batch_.terminated[i] ? discount_ : 0;
    if (weights_[i] > 0) batch_.states.row(i) = batch_.next_states.row(i);
  }
}

void Rollouts::try_actions(const Matrix& states, const Matrix& actions, Index steps,
                           const NoiseSamples& noise) {
  const Index samples = noise.weights.size();
  const Index pairs = states.rows() * actions.rows();
  Matrix from(pairs * samples, states.cols());
  Matrix taken(from.rows(), actions.cols());
  for (Index i = 0; i < from.rows(); ++i) {
    from.row(i) = states.row(i / samples / actions.rows());
    taken.row(i) = actions.row(i / samples % actions.rows());
  }
  // One draw, spread over the steps, has the variance of their sum.
  const Matrix normals = noise.normals.replicate(pairs, 1) / std::sqrt(static_cast<double>(steps));
  start(std::move(from));
  for (Index t = 0; t < steps; ++t) step(taken, normals);
}

Matrix Rollouts::observations() const {
  Matrix all(batch_.states.rows(), observation(0).size());
  for (Index i = 0; i < all.rows(); ++i) all.row(i) = observation(i).vector();
  return all;
}

NoiseSamples::NoiseSamples(Index count, Index dimension, Rng& rng) : weights(Vector::Ones(count)) {
  if (count == 1) return;
  // In more dimensions it must be less, or one sample takes all the weight.
  const double widening = 1 + 0.6 / std::sqrt(static_cast<double>(dimension));
  Matrix half(count / 2, dimension);
  for (auto column : half.colwise()) {
    // A Latin hypercube: the sizes take one each of equally likely ranges, in a random order.
    for (Index i = 0; i < half.rows(); ++i) {
      const double tail =
          (static_cast<double>(i) + rng.uniform()) / static_cast<double>(half.rows());
      column[i] = (rng.index(2) == 0 ? 1 : -1) * std::numbers::sqrt2 * inverse_erfc(tail);
      std::swap(column[i], column[rng.index(i + 1)]);
    }
  }
  normals.resize(count, dimension);
  normals << widening * half, -widening * half;
  const Vector squares = half.rowwise().squaredNorm().replicate(2, 1);
  weights = (-0.5 * (square(widening) - 1) * (squares.array() - squares.minCoeff())).exp();
  weights /= weights.sum();
}

}  // namespace lapsrl::detail
