#include <cmath>

#include <lapsrl/core/network.hpp>
#include <lapsrl/core/random.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/targets.hpp"

using namespace lapsrl;

namespace {

/// The network as its documentation describes it, in `double`.
Matrix plain_forward(const NetworkShape& shape, const Vector& parameters, Matrix values) {
  std::vector<Index> sizes = shape.hidden;
  sizes.push_back(shape.outputs);
  const double* next = parameters.data();
  for (std::size_t l = 0; l < sizes.size(); ++l) {
    const Index fan_in = values.cols();
    const Eigen::Map<const Matrix> layer(next, fan_in + 1, sizes[l]);
    next += layer.size();
    Matrix sums = values.lazyProduct(layer.topRows(fan_in)) / std::sqrt(fan_in);
    sums.rowwise() += layer.row(fan_in);
    const bool is_tanh = shape.activation == Activation::tanh;
    values = sums.unaryExpr([&](double x) {
      return l + 1 == sizes.size() ? x : is_tanh ? std::tanh(x) : (x + std::sqrt(x * x + 1)) / 2;
    });
  }
  return values;
}

void check_network(const NetworkShape& shape, Index rows) {
  Network network(shape);
  Rng rng(1);
  Vector parameters(network.parameter_count());
  Matrix inputs(rows, shape.inputs);
  Matrix slopes(rows, shape.outputs);
  rng.fill_normal(parameters);
  rng.fill_normal(inputs);
  rng.fill_normal(slopes);
  inputs.row(0) *= 20;  // Deep into the saturation of tanh.

  network.set_parameters(parameters);
  Matrix outputs;
  network.forward(Matrix::Ones(100, shape.inputs), outputs);  // A larger batch must leave no trace.
  network.forward(inputs, outputs);
  CHECK((outputs - plain_forward(shape, parameters, inputs)).cwiseAbs().maxCoeff() < 1e-4);

  Vector gradient = Vector::Ones(parameters.size());
  network.backward(slopes, gradient);
  const auto loss = [&](const Vector& at) {
    return plain_forward(shape, at, inputs).cwiseProduct(slopes).sum();
  };
  double worst = 0;
  for (Index j = 0; j < parameters.size(); ++j) {
    const Vector step = 1e-6 * Vector::Unit(parameters.size(), j);
    worst = std::max(worst, std::abs((loss(parameters + step) - loss(parameters - step)) / 2e-6 +
                                     1 - gradient[j]));
  }
  CHECK(worst < 1e-4 * gradient.cwiseAbs().maxCoeff());
}

}  // namespace

TEST_CASE(
    "forward equals a plain version and backward finite differences, on every instruction set") {
  testing::on_every_target([] {
    for (const Activation activation : {Activation::tanh, Activation::smooth_relu}) {
      INFO("activation ", static_cast<int>(activation));
      check_network({3, {}, 2, activation}, 1);
      check_network({1, {17}, 1, activation}, 16);
      check_network({5, {7, 1, 18}, 3, activation}, 37);
    }
  });
}

TEST_CASE("bad shapes are refused") {
  CHECK_FAILS(Network({2, {0}, 1}), "hidden: must be from 1");
  CHECK_FAILS(Network({2, {4096, 4096}, 1}), "weights");
  Network network({2, {3}, 1});
  Matrix outputs;
  CHECK_FAILS(network.forward(Matrix::Zero(1, 3), outputs), "2 inputs, not 3");
  CHECK_FAILS(network.set_parameters(Vector::Zero(2)), "13 parameters, not 2");
}
