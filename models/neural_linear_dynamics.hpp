#pragma once

#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/models/networks/network_model.hpp>

namespace lapsrl {

/// A network trained to a point, with an exact Bayesian last layer on its features: one block for
/// each output. The features are trained on when the posterior is first read after new data.
class NeuralLinearDynamics final : public NetworkModel {
 public:
  explicit NeuralLinearDynamics(const EnvSpec& spec, const Options& options = {});

  Index blocks() const override { return network().options().shape.outputs; }
  const LinearPotential& block(Index i) const override { return last_layer()[i]; }
  const World& world(const Vector& parameters) override;

  bool has_exact_posterior() const override { return true; }
  void draw_exact(Rng& rng, Vector& parameters) const override;
  /// The posterior mean.
  void point_estimate(Vector& parameters) const override;

 private:
  const std::vector<LinearPotential>& last_layer() const;

  mutable std::vector<LinearPotential> last_layer_;
};

}  // namespace lapsrl
