#pragma once

#include <lapsrl/core/dynamics.hpp>
#include <lapsrl/core/known_masks.hpp>

namespace lapsrl::detail {

/// Draws of a step's noise with weights that sum to 1, for an average that also sees rare steps.
/// They come in opposite pairs, from a wider Gaussian.
struct NoiseSamples {
  /// No noise.
  NoiseSamples() = default;
  /// `count` is even, or 1 for no noise.
  NoiseSamples(Index count, Index dimension, Rng& rng);

  Matrix normals;  ///< A row for each.
  Vector weights = Vector::Ones(1);
};

/// Paths that are simulated side by side, one to a row.
class Rollouts {
 public:
  /// `dynamics` and any `masks` must outlast it. Each step multiplies later rewards by `discount`.
  /// An action that the masks rule out stands for the next that they allow.
  Rollouts(const Dynamics& dynamics, double discount, const KnownMasks* masks = nullptr);

  const Dynamics& dynamics() const { return *dynamics_; }
  /// 0 for dynamics without noise.
  Index noise_dimension() const { return noisy_ != nullptr ? noisy_->noise_dimension() : 0; }

  /// A path from each row.
  void start_each(Matrix states);
  /// All from one state. It allocates only for another number of paths than before.
  void start(const Point& state, Index paths = 1);
  /// Moves each path that has not ended. With empty `normals`, there is no noise. A path that
  /// leaves the finite numbers ends with a return of minus infinity.
  void step(const Eigen::Ref<const Matrix>& actions, const Matrix& normals = {});
  /// Holds each action for some steps, from each state and under each sample of the noise. In the
  /// rows of the paths, the sample changes fastest and the state slowest.
  void try_actions(const Matrix& states, const Matrix& actions, Index steps,
                   const NoiseSamples& noise);

  const Matrix& states() const { return batch_.states; }
  Observation observation(Index row) const {
    return dynamics_->observation_of(batch_.states.row(row).transpose());
  }
  /// A row for each path.
  Matrix observations() const;
  const Vector& returns() const { return returns_; }
  /// What each path's next reward counts for, which is 0 once it has ended.
  const Vector& weights() const { return weights_; }

 private:
  void reset_returns();
  void keep_to_masks();

  const Dynamics* dynamics_;
  const NoisyDynamics* noisy_;
  const KnownMasks* masks_;
  double discount_;
  Transitions batch_;
  Vector returns_;
  Vector weights_;
  Index running_ = 0;  ///< The paths that have not ended.
};

}  // namespace lapsrl::detail
