// `critic_update` in RLtools. critics.py defines the workload, compiles this, and reads the rate
// and the last mean squared error.

#include <array>
#include <iostream>

// Each of these needs the ones before it.
// clang-format off
#include <rl_tools/operations/cpu_mux.h>
#include <rl_tools/nn/optimizers/adam/instance/operations_generic.h>
#include <rl_tools/nn/operations_cpu_mux.h>
#include <rl_tools/nn_models/mlp/operations_generic.h>
#include <rl_tools/nn/optimizers/adam/operations_generic.h>
// clang-format on

#include "bench/stopwatch.hpp"

namespace rlt = rl_tools;

using Device = rlt::devices::DEVICE_FACTORY<>;
using Index = Device::index_t;
using Types = rlt::numeric_types::Policy<float>;
using enum rlt::nn::activation_functions::ActivationFunction;

constexpr Index rows = 256;
constexpr Index inputs = 14;
constexpr int updates = 100;

template <Index columns>
using Batch = rlt::Matrix<rlt::matrix::Specification<float, Index, rows, columns>>;
using Network = rlt::nn_models::mlp::NeuralNetwork<
    rlt::nn_models::mlp::Configuration<Types, Index, 1, 3, 256, RELU, IDENTITY>,
    rlt::nn::capability::Gradient<rlt::nn::parameters::Adam>,
    rlt::tensor::Shape<Index, 1, rows, inputs>>;

struct Critic {
  Network network;
  rlt::nn::optimizers::Adam<rlt::nn::optimizers::adam::Specification<Types, Index>> optimizer;
};

int main() {
  Device device;
  Device::SPEC::RANDOM::ENGINE<> rng;
  std::array<Critic, 2> critics;
  Network::Buffer<> buffer;
  Batch<inputs> batch;
  Batch<1> targets, outputs, slopes;
  const auto allocate = [&](auto&... parts) { (rlt::malloc(device, parts), ...); };
  allocate(rng, buffer, batch, targets, outputs, slopes);
  rlt::init(device, rng, 1);
  rlt::randn(device, batch, rng);
  rlt::randn(device, targets, rng);
  for (auto& [network, optimizer] : critics) {
    allocate(network, optimizer);
    optimizer.parameters.alpha = 3e-4F;
    rlt::init_weights(device, network, rng);
    rlt::reset_optimizer_state(device, optimizer, network);
  }

  const double rate = lapsrl::bench::rate_of(updates, [&] {
    for (int update = 0; update < updates; ++update) {
      for (auto& [network, optimizer] : critics) {
        rlt::zero_gradient(device, network);
        rlt::forward(device, network, batch, outputs, buffer, rng);
        rlt::nn::loss_functions::mse::gradient(device, outputs, targets, slopes);
        rlt::backward(device, network, batch, slopes, buffer);
        rlt::step(device, optimizer, network);
      }
    }
  });
  std::cout << rate << ' ' << rlt::nn::loss_functions::mse::evaluate(device, outputs, targets);
}
