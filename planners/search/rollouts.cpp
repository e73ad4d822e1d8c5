#include <cmath>
#include <numbers>
#include <utility>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/planners/search/rollouts.hpp>

namespace lapsrl::detail {

Rollouts::Rollouts(const Dynamics& dynamics, double discount, const KnownMasks* masks)
    : dynamics_(&dynamics),
      noisy_(dynamic_cast<const NoisyDynamics*>(&dynamics)),
      masks_(masks),
      discount_(discount) {}

void Rollouts::start_each(Matrix states) {
  batch_.states = std::move(states);
  reset_returns();
}

void Rollouts::start(const Point& state, Index paths) {
  batch_.states.resize(paths, state.size());
  for (Index j = 0; j < state.size(); ++j) batch_.states.col(j).fill(state[j]);
  reset_returns();
}

void Rollouts::reset_returns() {
  running_ = batch_.states.rows();
  returns_.setZero(running_);
  weights_.setOnes(running_);
}

void Rollouts::keep_to_masks() {
  for (Index i = 0; i < batch_.actions.rows(); ++i) {
    const Mask mask = masks_->at(observation(i));
    auto action = static_cast<Index>(batch_.actions(i, 0));
    while (!allows(mask, action)) action = (action + 1) % std::ssize(mask);
    batch_.actions(i, 0) = static_cast<double>(action);
  }
}

void Rollouts::step(const Eigen::Ref<const Matrix>& actions, const Matrix& normals) {
  if (running_ == 0) return;
  batch_.actions = actions;
  if (masks_ != nullptr && !masks_->empty()) keep_to_masks();
  batch_.prepare_outcomes();
  if (normals.size() > 0) {
    noisy_->simulate_with(batch_, normals);
  } else {
    dynamics_->simulate(batch_);
  }
  // Mostly all paths go on, and need not be taken one by one.
  if (running_ == returns_.size() && batch_.terminated.count() == 0 &&
      std::isfinite(batch_.rewards.lpNorm<1>() + batch_.next_states.lpNorm<1>())) {
    returns_ += weights_.cwiseProduct(batch_.rewards);
    weights_ *= discount_;
    batch_.states.swap(batch_.next_states);
    return;
  }
  for (Index i = 0; i < returns_.size(); ++i) {
    if (weights_[i] == 0) continue;
    const double next = batch_.terminated[i] ? 0 : batch_.next_states.row(i).sum();
    const bool finite = std::isfinite(batch_.rewards[i] + next);
    returns_[i] = finite ? returns_[i] + weights_[i] * batch_.rewards[i] : -infinity;
    weights_[i] *= finite && !batch_.terminated[i] ? discount_ : 0;
    if (weights_[i] > 0) {
      batch_.states.row(i) = batch_.next_states.row(i);
    } else {
      --running_;
    }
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
  start_each(std::move(from));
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
