#pragma once

#include <functional>

#include <lapsrl/core/world.hpp>

namespace lapsrl {

/// Many transitions at once, one to a row. A discrete action is one column, with its number.
struct Transitions {
  Matrix states{};
  Matrix actions{};
  Matrix next_states{};
  Vector rewards{};
  Eigen::Array<bool, Eigen::Dynamic, 1> terminated{};

  /// Makes room for what follows the states and actions, with nothing terminated.
  void prepare_outcomes() {
    next_states.resize(states.rows(), states.cols());
    rewards.resize(states.rows());
    terminated.setZero(states.rows());
  }
};

/// Fills in `rewards`, and sets `terminated` where the task ends, from transitions whose states
/// are observations. Threads share it.
using RewardFunction = std::function<void(Transitions&)>;

/// A world that can only be simulated, without noise, and a batch at a time.
class Dynamics : public World {
 public:
  std::string_view kind() const final { return "simulated dynamics"; }

  /// The state to simulate from, if that is not the observation itself.
  virtual Point state_of(const Observation& observation) const { return observation; }
  /// What is seen of a state. Planners that compare states compare these, so that a state may hold
  /// an angle that grows without bound.
  virtual Observation observation_of(const Point& state) const { return state; }

  /// Fills in the outcomes, for which there is room, from the states and actions.
  virtual void simulate(Transitions& batch) const = 0;
};

/// Dynamics that also derive from this can be simulated with their noise, and plans allow for it.
class NoisyDynamics {
 public:
  virtual ~NoisyDynamics() = default;

  /// How many standard normal draws a step takes.
  virtual Index noise_dimension() const = 0;
  /// As Dynamics::simulate(), with a row of such draws for each transition. They are an argument,
  /// so that a planner can compare its choices under the same ones.
  virtual void simulate_with(Transitions& batch, const Matrix& normals) const = 0;
};

}  // namespace lapsrl
