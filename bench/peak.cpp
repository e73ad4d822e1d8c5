// The rate of the network's kernels, beside that of a loop of nothing but multiply-adds.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/peak.cpp"
#include <hwy/foreach_target.h>

#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {

/// Runs enough independent chains of multiply-adds to fill every pipe. Returns the number of
/// operations, and leaves a sum in `value` so that none can be dropped.
double multiply_add(float& value) {
  constexpr int chains = HWY_ARCH_ARM_A64 ? 24 : 12;
  constexpr int turns = 200'000;
  const Floats tag;
  const auto factor = hn::Set(tag, value);
  hn::Vec<Floats> sums[chains];
  for (int i = 0; i < chains; ++i) sums[i] = hn::Set(tag, static_cast<float>(i));
  for (int turn = 0; turn < turns; ++turn) {
    for (auto& sum : sums) sum = hn::MulAdd(factor, factor, sum);
  }
  for (int i = 1; i < chains; ++i) sums[0] = hn::Add(sums[0], sums[i]);
  value = 1 + 1 / sum_of(tag, sums[0]);
  return 2.0 * chains * turns * lanes_of<Floats>;
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <functional>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/core/random.hpp>
#include <lapsrl/nn/kernels/layers.hpp>
#include <lapsrl/nn/optimizer.hpp>

#include "bench/stopwatch.hpp"

namespace lapsrl::detail {
namespace {

HWY_EXPORT(multiply_add);
HWY_EXPORT(target_name);

struct Row {
  const char* name;
  double operations;
  std::function<void()> run;
  int calls = 30;
  double rate = 0;
};

/// The rows take many short turns, so that each meets the machine at its quietest.
void print(std::vector<Row> rows) {
  for (int turn = 0; turn < 100; ++turn) {
    for (Row& row : rows) {
      row.rate = std::max(row.rate, bench::rate_of(row.operations * row.calls, [&] {
                            for (int call = 0; call < row.calls; ++call) row.run();
                          }));
    }
  }
  fmt::print("| Single precision, {} | GFLOP/s | Share of the peak |\n| --- | --- | --- |\n",
             HWY_DYNAMIC_DISPATCH(target_name)());
  for (const Row& row : rows) {
    fmt::print("| {} | {:.1f} | {:.0f}% |\n", row.name, row.rate / 1e9,
               100 * row.rate / rows[0].rate);
  }
}

void report() {
  float value = 1;
  const auto saturate = [&] { return HWY_DYNAMIC_DISPATCH(multiply_add)(value); };
  std::vector<Row> rows = {{"Multiply-adds alone", saturate(), saturate, 1}};
  const auto row = [&](const char* name, double products, auto run) {
    rows.push_back({name, 2 * products, run});
  };

  Rng rng(1);
  constexpr Index pitch = pitch_for(256);
  Eigen::MatrixXf left(64, 64), right(pitch, 64), out(pitch, 64);
  rng.fill_normal(left);
  rng.fill_normal(right);
  row("A product of 64 x 64 by 64 x 256", 64 * 64 * 256,
      [&] { multiply({left.data(), 64, 1, right.data(), out.data(), 64, 64, 256, pitch}); });

  // Only the products of weights count: not the biases, tanh or the copies.
  constexpr double first_layer = 8 * 64;
  constexpr double weights = first_layer + 64 * 64 + 64 * 6;
  Network network({8, {64, 64}, 6});
  network.draw_parameters(rng);
  NetworkPass pass(network);
  Vector gradient = Vector::Zero(network.parameter_count());
  Eigen::MatrixXf inputs(256, 24), targets(256, 6);
  rng.fill_normal(inputs);
  rng.fill_normal(targets);
  const auto forward = [&](const Network& used, NetworkPass& batch, Index count) {
    batch.inputs(count) = inputs.topLeftCorner(count, used.shape().inputs);
    used.forward(batch);
  };
  row("8-64-64-6 tanh network, forward on 256 rows", 256 * weights,
      [&] { forward(network, pass, 256); });
  row("The same, forward and backward on 64 rows", 64 * (3 * weights - first_layer), [&] {
    forward(network, pass, 64);
    pass.output_gradient() = targets.topRows(64);
    network.backward(pass, {.parameters = &gradient});
  });

  constexpr double trained_first_layer = 24 * 128;
  constexpr double trained_weights = trained_first_layer + 128 * 128 + 128 * 6;
  Network trained({24, {128, 128}, 6, Activation::smooth_relu, true});
  trained.draw_parameters(rng);
  NetworkPass trained_pass(trained);
  Adam adam(trained.parameter_count(), {.weight_decay = 0.01, .max_norm = 1});
  row("24-128-128-6 with layer norm, a step of Adam on 256 rows",
      256 * (3 * trained_weights - trained_first_layer), [&] {
        forward(trained, trained_pass, 256);
        trained_pass.output_gradient() = (trained_pass.outputs() - targets) / 256;
        trained.backward(trained_pass, {.weights = &adam.gradient()});
        adam.step(trained.weights());
      });
  print(rows);
}

}  // namespace
}  // namespace lapsrl::detail

int main() { lapsrl::detail::report(); }
#endif
