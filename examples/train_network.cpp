// Fits a network to the product of two numbers, by least squares.

#include <iostream>

#include <lapsrl/nn/optimizer.hpp>

int main() {
  lapsrl::Rng rng(1);
  Eigen::MatrixXf inputs(256, 2);
  rng.fill_normal(inputs);
  const Eigen::MatrixXf targets = inputs.col(0).cwiseProduct(inputs.col(1));

  lapsrl::Network network({.inputs = 2, .hidden = {64, 64}, .outputs = 1, .layer_norm = true});
  network.draw_parameters(rng);
  lapsrl::NetworkPass pass(network);
  lapsrl::Adam adam(network.parameter_count(), {.learning_rate = 1e-3, .max_norm = 10});
  for (int step = 0; step < 1000; ++step) {
    pass.set_inputs(inputs);
    network.forward(pass);
    pass.set_output_gradient((pass.outputs() - targets) / inputs.rows());
    network.backward(pass, {.weights = &adam.gradient()});
    adam.step(network.weights());
  }
  std::cout << "Mean squared error: " << (pass.outputs() - targets).cwiseAbs2().mean() << '\n';
}
