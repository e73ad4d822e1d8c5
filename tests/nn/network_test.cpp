#include <cmath>
#include <functional>

#include <lapsrl/nn/network_dynamics.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/targets.hpp"

using namespace lapsrl;

namespace {

Matrix normals(Index rows, Index columns, Rng& rng) {
  Matrix values(rows, columns);
  rng.fill_normal(values);
  return values;
}

/// The network as its documentation describes it, in `double`. Without `divides`, the parameters
/// are taken as its weights.
Matrix plain_forward(const NetworkShape& shape, const Vector& parameters, Matrix values,
                     bool divides = true) {
  std::vector<Index> sizes = shape.hidden;
  sizes.push_back(shape.outputs);
  const double* next = parameters.data();
  for (std::size_t l = 0; l < sizes.size(); ++l) {
    const Index fan_in = values.cols();
    const Matrix layer = l == 0 && shape.sparse_inputs
                             ? Matrix(Matrix::Map(next, sizes[l], fan_in + 1).transpose())
                             : Matrix(Matrix::Map(next, fan_in + 1, sizes[l]));
    next += layer.size();
    Matrix sums = values.lazyProduct(layer.topRows(fan_in)) / (divides ? std::sqrt(fan_in) : 1);
    sums.rowwise() += layer.row(fan_in);
    if (l + 1 == sizes.size()) return sums;
    for (Index i = 0; shape.layer_norm && i < sums.rows(); ++i) {
      sums.row(i).array() -= sums.row(i).mean();
      sums.row(i) /= std::sqrt(sums.row(i).cwiseAbs2().mean() + 1e-5);
    }
    values = sums.unaryExpr([&](double x) {
      if (shape.activation == Activation::centered_relu)
        return 0.75 * (x + std::sqrt(x * x + 0.25)) - 0.5;
      return shape.activation == Activation::tanh ? std::tanh(x) : (x + std::sqrt(x * x + 1)) / 2;
    });
  }
  return values;
}

/// By central differences.
Matrix gradient_of(const std::function<double(const Matrix&)>& loss, Matrix at) {
  constexpr double step = 1e-6;
  Matrix gradient(at.rows(), at.cols());
  for (Index j = 0; j < at.size(); ++j) {
    const double value = at(j);
    at(j) = value + step;
    const double above = loss(at);
    at(j) = value - step;
    gradient(j) = (above - loss(at)) / (2 * step);
    at(j) = value;
  }
  return gradient;
}

/// The largest error, as a share of the largest entry or of 1.
double relative_error(const Matrix& found, const Matrix& expected) {
  return (found - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() /
         std::max(expected.cwiseAbs().maxCoeff(), 1.0);
}

void run_forward(const Network& network, const Matrix& inputs, NetworkPass& pass) {
  if (network.shape().sparse_inputs) {
    SparseRows& rows = pass.sparse_inputs();
    for (Index i = 0; i < inputs.rows(); ++i) rows.add_row(inputs.row(i).transpose());
  } else {
    pass.inputs(inputs.rows()) = inputs.cast<float>();
  }
  network.forward(pass);
}

void check_network(const NetworkShape& shape, Index rows) {
  Network network(shape);
  Rng rng(1);
  const Vector parameters = normals(network.parameter_count(), 1, rng);
  Matrix inputs = normals(rows, shape.inputs, rng);
  const Matrix slopes = normals(rows, shape.outputs, rng);
  if (shape.sparse_inputs) inputs = (inputs.array() > 0.5).select(inputs, 0);
  inputs.row(0) *= 20;  // Deep into the saturation of tanh.
  network.set_parameters(parameters);

  // A larger batch must leave no trace.
  NetworkPass pass(network);
  run_forward(network, Matrix::Constant(100, shape.inputs, std::nan("")), pass);
  pass.output_gradient() = pass.outputs();
  Vector spoiled = parameters;
  network.backward(pass, {.parameters = &spoiled, .inputs = true});

  run_forward(network, inputs, pass);
  const Matrix outputs = pass.outputs().cast<double>();
  CHECK((outputs - plain_forward(shape, parameters, inputs)).cwiseAbs().maxCoeff() < 1e-4);

  pass.output_gradient() = slopes.cast<float>();
  Vector by_parameters = Vector::Ones(parameters.size());
  Eigen::VectorXf by_weights = Eigen::VectorXf::Ones(parameters.size());
  network.backward(pass, {.weights = &by_weights, .parameters = &by_parameters, .inputs = true});
  const Eigen::MatrixXf by_inputs = pass.input_gradient();
  const auto loss = [&](const Vector& at, const Matrix& given, bool divides) {
    return plain_forward(shape, at, given, divides).cwiseProduct(slopes).sum();
  };
  CHECK(relative_error(by_parameters.array() - 1,
                       gradient_of([&](const Matrix& at) { return loss(at, inputs, true); },
                                   parameters)) < 1e-4);
  CHECK(relative_error(by_weights.cast<double>().array() - 1,
                       gradient_of([&](const Matrix& at) { return loss(at, inputs, false); },
                                   network.weights().cast<double>())) < 1e-4);
  CHECK(relative_error(by_inputs.cast<double>(),
                       gradient_of([&](const Matrix& at) { return loss(parameters, at, true); },
                                   inputs)) < 1e-4);

  // Each is the same alone.
  Eigen::VectorXf alone = Eigen::VectorXf::Ones(parameters.size());
  network.backward(pass, {.weights = &alone});
  CHECK(alone == by_weights);
  network.backward(pass, {.inputs = true});
  CHECK(pass.input_gradient() == by_inputs);
}

}  // namespace

TEST_CASE(
    "forward equals a plain version and backward finite differences, on every instruction set") {
  testing::on_every_target([] {
    for (const Activation activation :
         {Activation::tanh, Activation::smooth_relu, Activation::centered_relu}) {
      for (const bool layer_norm : {false, true}) {
        for (const bool sparse : {false, true}) {
          INFO("activation ", static_cast<int>(activation), ", norm ", layer_norm, ", sparse ",
               sparse);
          check_network({3, {}, 2, activation, layer_norm, sparse}, 1);
          check_network({1, {17}, 1, activation, layer_norm, sparse}, 16);
          check_network({5, {7, 1, 18}, 3, activation, layer_norm, sparse}, 37);
          check_network({19, {9, 5, 6}, 2, activation, layer_norm, sparse}, 21);
        }
      }
    }
  });
}

TEST_CASE("a rollout of a policy in a model is differentiated backwards through its passes") {
  constexpr Index steps = 4;
  constexpr Index rows = 11;
  Rng rng(1);
  Network policy({3, {10}, 2, Activation::smooth_relu, true});
  Network model({5, {12}, 3});
  policy.draw_parameters(rng);
  model.draw_parameters(rng);
  const Matrix starts = normals(rows, 3, rng);

  // The state moves by the model's outputs, and the loss is half the last one's squared norm.
  std::vector<NetworkPass> acts(steps, NetworkPass(policy));
  std::vector<NetworkPass> moves(steps, NetworkPass(model));
  Eigen::MatrixXf states = starts.cast<float>();
  for (Index t = 0; t < steps; ++t) {
    acts[t].inputs(rows) = states;
    policy.forward(acts[t]);
    moves[t].inputs(rows) << states, acts[t].outputs();
    model.forward(moves[t]);
    states += moves[t].outputs();
  }
  Eigen::MatrixXf by_states = states;
  Eigen::VectorXf by_weights = Eigen::VectorXf::Zero(policy.parameter_count());
  for (Index t = steps - 1; t >= 0; --t) {
    moves[t].output_gradient() = by_states;
    model.backward(moves[t], {.inputs = true});
    acts[t].output_gradient() = moves[t].input_gradient().rightCols(2);
    policy.backward(acts[t], {.weights = &by_weights, .inputs = true});
    by_states += moves[t].input_gradient().leftCols(3) + acts[t].input_gradient();
  }

  const auto loss = [&](const Vector& weights, Matrix at) {
    for (Index t = 0; t < steps; ++t) {
      Matrix both(rows, 5);
      both << at, plain_forward(policy.shape(), weights, at, false);
      at += plain_forward(model.shape(), model.weights().cast<double>(), both, false);
    }
    return at.squaredNorm() / 2;
  };
  const Vector weights = policy.weights().cast<double>();
  CHECK(relative_error(by_weights.cast<double>(),
                       gradient_of([&](const Matrix& at) { return loss(at, starts); }, weights)) <
        1e-4);
  CHECK(relative_error(by_states.cast<double>(),
                       gradient_of([&](const Matrix& at) { return loss(weights, at); }, starts)) <
        1e-4);
}

TEST_CASE("an empty batch has no gradient") {
  for (const bool sparse : {false, true}) {
    const Network network({2, {3}, 1, Activation::tanh, true, sparse});
    NetworkPass pass(network);
    run_forward(network, Matrix(0, 2), pass);
    pass.set_output_gradient(pass.outputs());
    Vector gradient = Vector::Zero(network.parameter_count());
    network.backward(pass, {.parameters = &gradient, .inputs = true});
    CHECK(gradient.isZero(0));
    CHECK(pass.input_gradient().rows() == 0);
  }
}

TEST_CASE("a scaled network takes and gives the data's units, and ignores a constant") {
  ScaledNetwork sum{
      Network({2, {}, 1}), {Vector{{10, 7}}, Vector{{2, 0}}}, {Vector{{-1}}, Vector{{3}}}};
  sum.network.weights() << 1, 1, 0;
  NetworkPass pass(sum.network);
  CHECK(sum.predict(Matrix{{14, 99}, {9, 7}}, pass) == Matrix{{5}, {-2.5}});
  CHECK_FAILS(sum.predict(Matrix::Zero(1, 3), pass), "2 inputs, not 3");
  CHECK_FAILS(sum.inputs.apply(Matrix::Zero(1, 2), pass.inputs(1), 1), "do not fit");
}

TEST_CASE("bad shapes and calls out of order are refused") {
  CHECK_FAILS(Network({2, {0}, 1}), "hidden: must be from 1");
  CHECK_FAILS(Network({2, {4096, 4096}, 1}), "weights");
  CHECK_FAILS(Network({.inputs = 10'000}), "inputs: must be from 1");
  CHECK(Network({.inputs = 10'000, .sparse_inputs = true}).parameter_count() == 10'001);
  const ScaledNetwork changes{Network({3, {}, 2}), Scaling::uniform(3, 1), Scaling::uniform(2, 1)};
  CHECK_FAILS(NetworkDynamics(changes, {.states = Space::unbounded(2)}), "too few outputs");
  Network network({2, {3}, 1});
  CHECK_FAILS(network.set_parameters(Vector::Zero(2)), "13 parameters, not 2");
  NetworkPass pass(network);
  CHECK_FAILS(Network({2, {4}, 1}).forward(pass), "another shape");
  CHECK_FAILS(pass.sparse_inputs(), "lacks sparse_inputs");
  CHECK_FAILS(pass.inputs(-1), "-1 rows");
  pass.inputs(1).setZero();
  CHECK_FAILS(pass.outputs(), "not been through forward()");
  CHECK_FAILS(network.backward(pass, {.inputs = true}), "not been through forward()");
  network.forward(pass);
  CHECK_FAILS(pass.input_gradient(), "was not asked");
  Vector gradient(2);
  CHECK_FAILS(network.backward(pass, {.parameters = &gradient}), "each of 13 parameters");
  CHECK_FAILS(network.backward(pass, {.inputs = true}), "its output gradient");
  CHECK_FAILS(pass.set_output_gradient(Eigen::MatrixXf::Zero(2, 1)), "1 by 1, but is 2 by 1");
  CHECK_FAILS(pass.set_inputs(Eigen::MatrixXf::Zero(4, 1)), "4 by 2, but is 4 by 1");

  const Network sparse({.inputs = 2, .sparse_inputs = true});
  NetworkPass sparse_pass(sparse);
  CHECK_FAILS(sparse_pass.inputs(1), "takes sparse inputs");
  SparseRows& rows = sparse_pass.sparse_inputs();
  CHECK_FAILS(rows.add(0, 1), "call add_row()");
  CHECK_FAILS(rows.add_row(Vector::Zero(3)), "2 entries, not 3");
  rows.add_row();
  CHECK_FAILS(rows.add(2, 1), "no entry 2");
  sparse.forward(sparse_pass);
  CHECK_FAILS(sparse.features(sparse_pass), "no dense features");
  rows.add_row();
  CHECK_FAILS(sparse.backward(sparse_pass, {}), "not been through forward()");
  rows = SparseRows(3);
  CHECK_FAILS(sparse.forward(sparse_pass), "another shape");
}
