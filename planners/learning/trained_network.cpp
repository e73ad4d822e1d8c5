#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/learning/trained_network.hpp>

namespace lapsrl::detail {

TrainedNetwork::TrainedNetwork(Index inputs, Index outputs, const Training& training)
    : network_({.inputs = inputs,
                .hidden = {training.units, training.units},
                .outputs = outputs,
                .activation = Activation::centered_relu,
                .layer_norm = true}),
      optimizer_(network_.parameter_count(), {.learning_rate = training.learning_rate,
                                              .beta2 = 0.99,
                                              .epsilon = 1e-10,
                                              .weight_decay = 0.01}) {}

void TrainedNetwork::draw(float spread, Rng& rng) {
  network_.draw_parameters(rng);
  const NetworkShape& shape = network_.shape();
  // A layer has a column for each unit, which ends in its bias.
  float* next = network_.weights().data();
  const auto layer = [&](Index inputs, Index units) {
    return Eigen::MatrixXf::Map(std::exchange(next, next + (inputs + 1) * units), inputs + 1,
                                units);
  };
  layer(shape.inputs, shape.hidden[0]).bottomRows(1) /= 2;
  layer(shape.hidden[0], shape.hidden[1]).bottomRows(1).setZero();
  auto last = layer(shape.hidden[1], shape.outputs);
  last.bottomRows(1).setZero();
  // Each output's weights sum to 0, so that what all units share does not shift it.
  auto weights = last.topRows(shape.hidden[1]);
  weights = (spread * (weights.rowwise() - weights.colwise().mean())).eval();
}

void TrainedNetwork::persist(Archive& archive) {
  archive("network", network_);
  archive("optimiser", optimizer_);
}

}  // namespace lapsrl::detail
