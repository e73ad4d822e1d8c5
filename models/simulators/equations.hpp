#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/dynamics.hpp>

namespace lapsrl {

/// Dynamics that are known but for some parameters. Threads share the functions.
struct Equations {
  /// The name and the prior of each. The functions get them in this order, in their priors' ranges.
  std::vector<std::pair<std::string, Distribution>> parameters{};
  /// Fills in the next states of a batch, without noise, from its states and actions. Unless the
  /// spec has a reward function, it also fills in the rewards. It may mark ends.
  std::function<void(const Vector& parameters, Transitions& batch)> step{};
  /// The gradient by the parameters of the sum of the outcomes times their `weights`. Those have a
  /// column for each entry of the next state, and then one for a reward that `step` gives. Without
  /// this, a gradient takes two more steps for each parameter.
  std::function<Vector(const Vector& parameters, const Transitions& batch, const Matrix& weights)>
      gradient{};
};

}  // namespace lapsrl
