#pragma once

#include <lapsrl/nn/optimizer.hpp>
#include <lapsrl/nn/scaling.hpp>

namespace lapsrl::detail {

/// The width of a planner's networks, and how fast they learn.
struct Training {
  Index units;
  double learning_rate;
  double averaging;  ///< The share of each step's weights in their running average.
};

/// Two normalised hidden layers, with their optimiser and a running average of their weights.
class TrainedNetwork {
 public:
  TrainedNetwork(Index inputs, Index outputs, const Training& training);

  const Network& network() const { return network_; }
  const Network& average() const { return average_; }
  /// Draws weights, under which outputs have a deviation of about `spread`.
  void draw(float spread, Rng& rng);
  /// Network::backward(), with the gradient by the weights kept for the next step().
  void backward(NetworkPass& pass, bool to_inputs) {
    network_.backward(pass, {.weights = &optimizer_.gradient(), .inputs = to_inputs});
  }
  /// Throws NumericalError if that gradient is not finite.
  void step();
  /// Keeps what it has learned when the scaling of its first inputs changes.
  void carry_over(const Scaling& before, const Scaling& after);

  void persist(Archive& archive);

 private:
  Network network_;
  Network average_;
  double averaging_;
  Adam optimizer_;
};

}  // namespace lapsrl::detail
