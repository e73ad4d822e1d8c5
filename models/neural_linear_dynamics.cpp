#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/neural_linear_dynamics.hpp>
#include <lapsrl/models/potentials/regression_size.hpp>

namespace lapsrl {

NeuralLinearDynamics::NeuralLinearDynamics(const EnvSpec& spec, const Options& options)
    : NetworkModel("neural_linear_dynamics", spec, options) {
  const NetworkShape& shape = network().options().shape;
  detail::check_regression_size(name(), "outputs", shape.outputs, shape.last_fan_in() + 1,
                                "Use a smaller last layer in `hidden`");
}

const std::vector<LinearPotential>& NeuralLinearDynamics::last_layer() const {
  const Index size = network().size();
  if (!last_layer_.empty() && last_layer_[0].size() == size) return last_layer_;

  Matrix features;
  Matrix targets;
  network().last_layer_data(trained(), features, targets);
  features.transposeInPlace();
  last_layer_.clear();
  for (Index j = 0; j < blocks(); ++j) {
    last_layer_.emplace_back(features.rows(), Gaussian({.std = options().prior_std}),
                             network().noise()[j]);
    for (Index i = 0; i < size; ++i) last_layer_[j].add(features.col(i), targets(i, j));
  }
  return last_layer_;
}

const World& NeuralLinearDynamics::world(const Vector& parameters) {
  Vector all = trained();
  all.tail(parameters.size()) = parameters;
  return dynamics(all);
}

void NeuralLinearDynamics::draw_exact(Rng& rng, Vector& parameters) const {
  const Index length = block(0).dimension();
  for (Index j = 0; j < blocks(); ++j)
    block(j).draw_exact(rng, parameters.segment(j * length, length));
}

void NeuralLinearDynamics::point_estimate(Vector& parameters) const {
  const Index length = block(0).dimension();
  for (Index j = 0; j < blocks(); ++j) block(j).exact_mean(parameters.segment(j * length, length));
}

}  // namespace lapsrl
