#pragma once

#include <vector>

#include <lapsrl/core/differentiable_dynamics.hpp>
#include <lapsrl/core/space.hpp>
#include <lapsrl/nn/scaling.hpp>

namespace lapsrl {

/// Two entries of a state that are the cosine and the sine of an angle, each times its radius.
struct AnglePair {
  Index cosine = 0;
  Index sine = 0;
  double cosine_radius = 1;
  double sine_radius = 1;

  /// The state has so many `entries`.
  void persist(Archive& archive, Index entries);
};

/// A task ends when an entry of its state passes this place.
struct StateLimit {
  Index entry = 0;
  double place = 0;
  double direction = 1;  ///< 1 for an upper limit, and -1 for a lower one.

  /// How far past it each of the `states` is.
  auto excess(const Matrix& states) const {
    return direction * (states.col(entry).array() - place);
  }
};

/// The outputs of a network of dynamics that follow the change of the state, as far as it has them.
struct OutcomeColumns {
  static constexpr Index reward = 0;      ///< Of a step after which the task goes on.
  static constexpr Index end = 1;         ///< The log odds that it ends.
  static constexpr Index end_reward = 2;  ///< Of a step that ends it.
  static constexpr Index count = 3;
};

/// What NetworkDynamics are besides their network.
struct NetworkDynamicsOptions {
  /// The next state is clipped to it.
  Space states{};
  /// Where there is one, it gives the rewards and may add ends.
  RewardFunction reward{};
  /// With a count of these, the network has an input for each, which is 1 for the one taken.
  Index discrete_actions = 0;
  /// The deviation of Gaussian noise on each entry of the next state, or empty for none.
  Vector noise{};
  /// For these entries, the outputs and the noise are the change as it would be from an angle of 0,
  /// and the next state is scaled back onto their ellipse.
  std::vector<AnglePair> angles{};
  /// Whether the network's own ends count.
  bool has_ends = false;
  /// With those, these also end a simulation. A pass blurs them.
  std::vector<StateLimit> limits{};
};

/// Dynamics in which a network maps (state, action) to the change of the state, and then to the
/// OutcomeColumns. A simulation ends where that is more likely than not. Threads cannot share one.
class NetworkDynamics final : public Dynamics, public DifferentiableDynamics {
 public:
  /// Throws InputError if the network has too few outputs.
  NetworkDynamics(ScaledNetwork model, NetworkDynamicsOptions options);

  ScaledNetwork& model() { return model_; }

  void simulate(Transitions& batch) const override { simulate_with(batch, {}); }
  Index noise_dimension() const override { return options_.noise.size(); }
  void simulate_with(Transitions& batch, const Matrix& normals) const override;
  std::unique_ptr<DynamicsPass> make_pass() const override;

 private:
  class Pass;

  /// What one batch leaves behind.
  struct Workspace {
    NetworkPass network;
    Matrix outputs{};  ///< In their own units, and with the noise.
    Matrix one_hot{};
    Eigen::ArrayXd radii{};
  };

  /// Fills in the next states, and what the reward function says of them.
  void advance(Transitions& batch, const Matrix& normals, Workspace& work) const;
  auto outcome(const Workspace& work, Index column) const {
    return work.outputs.col(options_.states.dimension() + column).array();
  }

  ScaledNetwork model_;
  NetworkDynamicsOptions options_;
  mutable Workspace work_;
};

}  // namespace lapsrl
