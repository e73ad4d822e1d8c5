#include <cmath>

#include <lapsrl/models/networks/network_regression.hpp>
#include <lapsrl/samplers/gradient_check.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

constexpr double noise = 0.1;

/// A point on either side of a gap from -1 to 1.
double beside_gap(Rng& rng) { return rng.uniform(1, 3) * (rng.uniform() < 0.5 ? -1 : 1); }

NetworkRegression sine_with_gap(Index size, Index units = 32) {
  // Wide weights let the function bend as fast as this sine does.
  NetworkRegression potential(
      {.shape = {1, {units}, 1}, .prior_std = 2, .noise_std = noise, .normalize = false});
  Rng rng(1);
  for (Index i = 0; i < size; ++i) {
    const double x = beside_gap(rng);
    potential.add(Vector::Constant(1, x),
                  Vector::Constant(1, std::sin(2 * x) + noise * rng.normal()));
  }
  return potential;
}

Matrix predict(const NetworkRegression& potential, const Vector& parameters, const Matrix& inputs) {
  const ScaledNetwork function = potential.function(parameters, potential.parametrization());
  NetworkPass pass(function.network);
  return function.predict(inputs, pass);
}

/// A row per input and a column per draw.
Matrix predictions(const NetworkRegression& potential, const Matrix& draws, const Vector& inputs) {
  Matrix values(inputs.size(), draws.cols());
  for (Index k = 0; k < draws.cols(); ++k) values.col(k) = predict(potential, draws.col(k), inputs);
  return values;
}

double spread(const Matrix& values) {
  return std::sqrt((values.colwise() - values.rowwise().mean()).cwiseAbs2().mean());
}

/// Four chains of Hamiltonian Monte Carlo from the prior, which share no code with the samplers.
Matrix hamiltonian_draws(const Potential& potential) {
  constexpr Index length = 600;
  constexpr Index warmup = 100;
  Rng rng(3);
  Vector gradient;
  const auto energy = [&](const Vector& x) {
    gradient.setZero(x.size());
    return potential.weighted_energy(x, Batch::all(potential.size()), 1, gradient);
  };
  Matrix draws(potential.dimension(), 4 * length);
  Vector x(potential.dimension());
  for (Index chain = 0; chain < 4; ++chain) {
    potential.draw_prior(rng, x);
    for (Index k = -warmup; k < length; ++k) {
      const double step = 0.008 * rng.uniform();
      Vector y = x;
      Vector momentum = Vector::NullaryExpr(x.size(), [&] { return rng.normal(); });
      const double before = energy(y) + momentum.squaredNorm() / 2;
      double height = 0;
      for (int t = 0; t < 500; ++t) {
        momentum -= step / 2 * gradient;
        y += step * momentum;
        height = energy(y);
        momentum -= step / 2 * gradient;
      }
      if (std::log(rng.uniform()) < before - height - momentum.squaredNorm() / 2) x = y;
      if (k >= 0) draws.col(chain * length + k) = x;
    }
  }
  return draws;
}

}  // namespace

TEST_CASE("draws spread out in a gap of the data, and their intervals cover as they claim") {
  const NetworkRegression potential = sine_with_gap(120);
  for (const Init init : {Init::cold, Init::chained}) {
    const Draws draws = draw(potential, AutoSampler(), 60, 0.01, init);
    CHECK(draws.report.warnings().empty());

    constexpr Index count = 1000;
    Rng rng(2);
    Vector held_out(count);
    for (double& x : held_out) x = beside_gap(rng);
    const Matrix on_data = predictions(potential, draws.values, held_out);
    const Matrix in_gap = predictions(potential, draws.values, Vector::LinSpaced(11, -0.5, 0.5));
    CHECK(spread(in_gap) > 3 * spread(on_data));

    double covered = 0;
    for (Index i = 0; i < count; ++i) {
      const double target = std::sin(2 * held_out[i]) + noise * rng.normal();
      const Eigen::ArrayXd scores = (on_data.row(i).array() - target) / (noise * std::sqrt(2));
      const double level = scores.unaryExpr([](double z) { return std::erfc(z) / 2; }).mean();
      covered += level > 0.05 && level < 0.95 ? 1 : 0;
    }
    CHECK_NEAR(covered / count, 0.9, 4 * std::sqrt(0.09 / count));
    // The noise dominates those intervals, so the function's own are checked too: its error should
    // be about its spread. Some eight degrees of freedom leave that ratio within a factor of 2.5.
    const double error = std::sqrt(
        (on_data.rowwise().mean().array() - (2 * held_out.array()).sin()).square().mean());
    CHECK_NEAR(std::log(error / spread(on_data)), 0, std::log(2.5));
  }
}

TEST_CASE("a small network's draws predict as a long exact chain does") {
  const NetworkRegression potential = sine_with_gap(40, 8);
  const Vector inputs{{-2.5, -1.5, 1.5, 2.5, -4, -0.4, 0.4, 4}};  // Half are far from the data.
  const Matrix exact = predictions(potential, hamiltonian_draws(potential), inputs);
  for (const Init init : {Init::cold, Init::chained}) {
    const Matrix drawn =
        predictions(potential, draw(potential, AutoSampler(), 200, 0.01, init).values, inputs);
    for (Index i = 0; i < inputs.size(); ++i) {
      CAPTURE(inputs[i]);
      const double width = spread(exact.row(i));
      CHECK_NEAR(drawn.row(i).mean(), exact.row(i).mean(), width / 2);
      CHECK_NEAR(std::log(spread(drawn.row(i)) / width), 0, std::log(1.5));
    }
  }
}

TEST_CASE("successive chained draws differ nearly as much as cold ones, for less work") {
  const NetworkRegression potential = sine_with_gap(120);
  const Vector unseen{{-5, -4, -0.5, 0, 0.5, 4, 5}};
  const auto change = [&](const Draws& draws) {
    const Matrix values = predictions(potential, draws.values, unseen);
    const Index pairs = values.cols() - 1;
    return (values.leftCols(pairs) - values.rightCols(pairs)).cwiseAbs().mean();
  };
  const Draws cold = draw(potential, AutoSampler(), 100, 0.01, Init::cold);
  const Draws chained = draw(potential, AutoSampler(), 100, 0.01, Init::chained);
  CHECK(change(chained) > 0.8 * change(cold));
  CHECK(chained.report.observation_gradients < cold.report.observation_gradients);
}

TEST_CASE("the network's weighted energy is that of its prior and likelihood apart") {
  const NetworkRegression potential = sine_with_gap(20);
  Rng rng(2);
  Vector x(potential.dimension());
  potential.draw_prior(rng, x);
  const std::vector<Index> rows = {3, 17, 5};
  Vector joined = Vector::Ones(x.size());
  Vector apart = joined;
  const double energy = potential.Potential::weighted_energy(x, Batch(rows), 7, apart);
  CHECK_NEAR(potential.weighted_energy(x, Batch(rows), 7, joined), energy, 1e-9 * energy);
  CHECK_LT((joined - apart).norm(), 1e-5 * apart.norm());
}

TEST_CASE("every sampler fits a network") {
  const NetworkRegression potential = sine_with_gap(200);
  const Vector inputs{{-2.5, -2, -1.5, 1.5, 2, 2.5}};
  for (const std::string& name : sampler_names) {
    CAPTURE(name);
    const Matrix values =
        predictions(potential, draw(potential, make_sampler(name), 2).values, inputs);
    CHECK((values.array().colwise() - (2 * inputs.array()).sin()).abs().maxCoeff() < 2 * noise);
  }
}

TEST_CASE("the network's potential passes the gradient check, with a constant column") {
  NetworkRegression potential({.shape = {2, {5, 4}, 2, Activation::smooth_relu}, .noise_std = 1});
  Rng rng(1);
  for (int i = 0; i < 150; ++i)
    potential.add(Vector{{1e3 * rng.normal(), 7}}, Vector{{rng.normal(), -3}});
  const GradientCheck check = check_gradient(potential, {.points = 1, .tolerance = 0.02});
  CHECK_MESSAGE(check.passed(), (check.passed() ? "" : check.problems[0]));
  const Matrix values = predict(
      potential, draw(potential, AutoSampler({.max_steps = 50}), 1).values, Matrix::Ones(3, 2));
  CHECK(values.col(0).allFinite());
  CHECK((values.col(1).array() == -3).all());
}

TEST_CASE("a chained start keeps its function when the data is normalised anew") {
  struct Idle final : Sampler {
    SamplerReport draw(const Potential& /*potential*/, double /*tolerance*/, Chain& /*chain*/,
                       Rng& /*rng*/) const override {
      return {};
    }
  };
  for (const std::vector<Index>& hidden : {std::vector<Index>{}, std::vector<Index>{8, 8}}) {
    NetworkRegression potential({.shape = {2, hidden, 2}});
    PosteriorSampler chains(Idle(), Init::chained);
    Rng rng(1);
    const auto after_adding = [&](double center, double width) {
      for (int i = 0; i < 20; ++i) {
        potential.add(Vector{{center + width * rng.normal(), rng.normal()}},
                      Vector{{width * rng.normal(), center + rng.normal()}});
      }
      Vector parameters;
      chains.draw(potential, 1, rng, parameters);
      return std::pair(parameters, predict(potential, parameters, Matrix::Identity(2, 2)));
    };
    const auto [old_parameters, old_values] = after_adding(0, 1);
    const auto [new_parameters, new_values] = after_adding(5, 10);
    CHECK((new_parameters - old_parameters).norm() > 1);
    CHECK((new_values - old_values).cwiseAbs().maxCoeff() < 1e-4);
  }
}
