#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/dynamics.hpp>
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

/// Dynamics in which a network maps (state, action) to the change of the state, which then is
/// clipped to its space. The next output is the reward, unless there is a reward function. If
/// there is one more, the task may terminate where that is over 1/2. Threads cannot share one.
class NetworkDynamics final : public Dynamics, public NoisyDynamics {
 public:
  /// With a count of `discrete_actions`, the network has an input for each, which is 1 for the one
  /// taken. `noise` is the deviation of Gaussian noise on each entry of the next state, or empty
  /// for none. For the entries of `angles`, the outputs and the noise are the change as it would be
  /// from an angle of 0, and the next state is scaled back onto their ellipse.
  NetworkDynamics(ScaledNetwork model, Space states, RewardFunction reward,
                  Index discrete_actions = 0, Vector noise = {}, std::vector<AnglePair> angles = {})
      : model_(std::move(model)),
        pass_(model_.network),
        states_(std::move(states)),
        reward_(std::move(reward)),
        discrete_actions_(discrete_actions),
        noise_(std::move(noise)),
        angles_(std::move(angles)) {}

  ScaledNetwork& model() { return model_; }

  void simulate(Transitions& batch) const override { simulate_with(batch, {}); }
  Index noise_dimension() const override { return noise_.size(); }
  void simulate_with(Transitions& batch, const Matrix& normals) const override;

  /// Lets the network's last output end the task even beside a reward function, and so does leaving
  /// this box.
  void use_learned_ends(std::optional<Space> limits) {
    uses_learned_ends_ = true;
    limits_ = std::move(limits);
  }

 private:
  /// Leaves the network's outputs in `outputs_`, in their own units.
  void predict(const Transitions& batch) const;
  void turn(const AnglePair& pair, Transitions& batch) const;

  bool uses_learned_ends_ = false;
  std::optional<Space> limits_;
  ScaledNetwork model_;
  mutable NetworkPass pass_;
  mutable Matrix one_hot_;
  mutable Matrix outputs_;
  mutable Eigen::ArrayXd radii_;
  Space states_;
  RewardFunction reward_;
  Index discrete_actions_;
  Vector noise_;
  std::vector<AnglePair> angles_;
};

}  // namespace lapsrl
