#pragma once

#include <lapsrl/nn/optimizer.hpp>

namespace lapsrl::detail {

/// The width of a planner's networks, and how fast they learn.
struct Training {
  Index units;
  double learning_rate;
};

/// Two normalised hidden layers, with their optimiser.
class TrainedNetwork {
 public:
  TrainedNetwork(Index inputs, Index outputs, const Training& training);

  const Network& network() const { return network_; }
  /// Draws weights, under which outputs have a deviation of about `spread`.
  void draw(float spread, Rng& rng);
  /// Network::backward(), with the gradient by the weights kept for the next step().
  void backward(NetworkPass& pass, bool to_inputs) {
    network_.backward(pass, {.weights = &optimizer_.gradient(), .inputs = to_inputs});
  }
  /// Throws NumericalError if that gradient is not finite.
  void step() { optimizer_.step(network_.weights()); }

  void persist(Archive& archive);

 private:
  Network network_;
  Adam optimizer_;
};

}  // namespace lapsrl::detail
