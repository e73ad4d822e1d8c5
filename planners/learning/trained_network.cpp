#include <algorithm>
#include <cmath>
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
      average_(network_),
      averaging_(training.averaging),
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
  average_ = network_;
}

void TrainedNetwork::step() {
  optimizer_.step(network_.weights());
  polyak_update(average_, network_, averaging_);
}

void TrainedNetwork::carry_over(const Scaling& before, const Scaling& after) {
  const Index inputs = network_.shape().inputs;
  const Index units = network_.shape().hidden[0];
  // An input that had only jittered would drown all others once it moved. So its weights grow to
  // a few times the length that they were drawn with, and no further.
  const double longest = 8 * std::sqrt(static_cast<double>(units) / static_cast<double>(inputs));
  for (Network* network : {&network_, &average_}) {
    auto layer = Eigen::MatrixXf::Map(network->weights().data(), inputs + 1, units);
    for (Index j = 0; j < after.scale.size(); ++j) {
      if (before.scale[j] == 0 || after.scale[j] == 0) continue;
      const double room = std::max(longest / layer.row(j).norm(), 1.0);
      layer.row(j) *= static_cast<float>(std::min(after.scale[j] / before.scale[j], room));
      const double shift = (after.center[j] - before.center[j]) / after.scale[j];
      layer.row(inputs) += static_cast<float>(shift) * layer.row(j);
    }
  }
}

void TrainedNetwork::persist(Archive& archive) {
  archive("network", network_);
  archive("average", average_);
  archive("optimiser", optimizer_);
}

}  // namespace lapsrl::detail
