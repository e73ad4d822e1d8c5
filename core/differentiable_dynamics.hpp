#pragma once

#include <memory>

#include <lapsrl/core/dynamics.hpp>

namespace lapsrl {

/// Transitions in which an end is a chance, so that it has a derivative. A reward is the expected
/// one, and `terminated` is not read.
struct SoftTransitions : Transitions {
  Vector end_chances{};
};

/// One batch on its way through a step of some dynamics, with all that is needed to go back.
class DynamicsPass {
 public:
  virtual ~DynamicsPass() = default;

  /// Fills in the outcomes, for which there is room, from the states and actions. `normals` has a
  /// row of standard normal draws for each transition, or no columns for a step without noise.
  virtual void forward(SoftTransitions& batch, const Matrix& normals) = 0;
  /// Overwrites the states and actions of `gradient` from its outcomes, each being the gradient of
  /// a loss by that part of the `batch` that forward() left. Actions are then continuous.
  virtual void backward(const SoftTransitions& batch, SoftTransitions& gradient) = 0;
};

/// Dynamics that also derive from this can train a policy by gradients. Their states are the
/// observations.
class DifferentiableDynamics : public NoisyDynamics {
 public:
  /// It must not outlast these dynamics.
  virtual std::unique_ptr<DynamicsPass> make_pass() const = 0;
};

}  // namespace lapsrl
