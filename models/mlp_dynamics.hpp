#pragma once

#include <lapsrl/models/networks/network_model.hpp>

namespace lapsrl {

/// A Bayesian neural network as the model of the dynamics: every weight is drawn.
class MlpDynamics final : public NetworkModel {
 public:
  explicit MlpDynamics(const EnvSpec& spec, const Options& options = {})
      : NetworkModel("mlp_dynamics", spec, options) {}
  static bool suits(const EnvSpec& spec) { return fits(spec); }
  /// With discrete actions, a model that is made for the task comes first.
  static int default_priority(const EnvSpec& spec) {
    return spec.action_space.is_discrete() ? -1 : 0;
  }

  bool pace_draws() override {
    pace_network();
    return true;
  }

  Index blocks() const override { return 1; }
  const NetworkPotential& block(Index /*i*/) const override { return network(); }
  const World& world(const Vector& parameters) override { return dynamics(parameters); }
  void point_estimate(Vector& parameters) const override { parameters = trained(); }
};

}  // namespace lapsrl
