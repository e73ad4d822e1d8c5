#pragma once

#include <vector>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl {

struct NeuralMdpOptions {
  Index states = 4;
  Index actions = 2;
  std::vector<Index> hidden = {32};
  Activation activation = Activation::tanh;
  double change_scale = 0.2;
  double noise_std = 0.01;
  Index horizon = 30;
  bool publish_reward = true;

  void fields(auto& field) {
    field("states", states, Range{1, 1000}, "Dimension of the state.");
    field("actions", actions, Range{1, 1000},
          "Dimension of the action, each coordinate in [-1, 1].");
    field("hidden", hidden, limits::units, "Units in each hidden layer.");
    field("activation", activation, "The activation function of the hidden units.");
    field("change_scale", change_scale, Range{1e-6, 10}, "Multiplies the network's output.");
    field("noise_std", noise_std, Range{1e-9, 10},
          "Standard deviation of the noise on each coordinate of the next state.");
    field("horizon", horizon, limits::horizon, "Steps per episode.");
    detail::publish_field(field, publish_reward);
  }
};

/// s' = s + change_scale f(s, a) + noise, where each run draws the network f from the prior that
/// mlp_dynamics has by default here. So that model is right, and regret is Bayesian.
/// The start is N(0, I), and the reward is -mean(s'^2) - 0.01 mean(a^2).
class NeuralMdp final : public Environment, private GroundTruth {
 public:
  using Options = NeuralMdpOptions;
  explicit NeuralMdp(const Options& options = {});

  const GroundTruth* ground_truth() const override { return this; }

 private:
  void draw_instance(Rng& rng) override;
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return dynamics_; }
  RegretKind regret_kind() const override { return RegretKind::planner_shortfall; }
  bool drawn_from_prior() const override { return true; }

  NetworkDynamics dynamics_;
  Transitions last_;
};

}  // namespace lapsrl
