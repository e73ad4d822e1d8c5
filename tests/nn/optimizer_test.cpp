#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/nn/optimizer.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/seeds.hpp"
#include "tests/support/targets.hpp"

using namespace lapsrl;

namespace {

/// A network that learns x y on the square from -1 to 1.
struct Student {
  explicit Student(Rng stream) : rng(stream) { network.draw_parameters(rng); }

  /// Returns the mean squared error on a new batch.
  double step() {
    constexpr Index rows = 64;
    FloatBatch inputs = pass.inputs(rows);
    for (float& x : inputs.reshaped()) x = static_cast<float>(rng.uniform(-1, 1));
    network.forward(pass);
    pass.output_gradient() = pass.outputs() - inputs.col(0).cwiseProduct(inputs.col(1));
    network.backward(pass, {.weights = &adam.gradient()});
    adam.step(network.weights());
    return pass.output_gradient().squaredNorm() / rows;
  }

  void persist(Archive& archive) {
    archive("network", network);
    archive("adam", adam);
    archive("rng", rng);
  }

  Rng rng;
  Network network{{2, {32, 32}, 1, Activation::smooth_relu, true}};
  NetworkPass pass{network};
  Adam adam{network.parameter_count(), {.learning_rate = 3e-3, .weight_decay = 0.01}};
};

}  // namespace

TEST_CASE("under a constant gradient, Adam's weights have a closed form") {
  testing::on_every_target([] {
    constexpr double rate = 0.01;
    constexpr double decay = 0.5;
    constexpr double epsilon = 0.1;
    constexpr int steps = 50;
    const Eigen::ArrayXd gradient = Eigen::ArrayXd::LinSpaced(37, -2, 2);
    const double norm = gradient.matrix().norm();
    for (const double clipping : {1.0, 0.25}) {
      Adam adam(37, {.learning_rate = rate,
                     .epsilon = epsilon,
                     .weight_decay = decay,
                     .max_norm = clipping < 1 ? clipping * norm : 2 * norm});
      Eigen::VectorXf weights = Eigen::VectorXf::Ones(37);
      for (int k = 0; k < steps; ++k) {
        adam.gradient() += gradient.matrix().cast<float>();
        CHECK_NEAR(adam.step(weights), norm, 1e-6);
      }
      // The corrected means are g and g^2, so the weights approach a fixed point geometrically.
      const Eigen::ArrayXd end =
          -clipping * gradient / (clipping * gradient.abs() + epsilon) / decay;
      const Eigen::ArrayXd expected = end + (1 - end) * std::pow(1 - rate * decay, steps);
      CHECK((weights.cast<double>().array() - expected).abs().maxCoeff() < 1e-5);
    }
  });
}

TEST_CASE("after one gradient, Adam's steps fade at the rates of its means, and then stop") {
  Adam adam(1, {.learning_rate = 1, .beta1 = 0.5, .beta2 = 0.75});
  adam.gradient()[0] = 3;
  Eigen::VectorXf weight(1);
  for (int k = 1; k <= 400; ++k) {
    weight.setZero();
    adam.step(weight);
    const double mean = std::pow(0.5, k) / (1 - std::pow(0.5, k));
    const double square = 0.25 * std::pow(0.75, k - 1) / (1 - std::pow(0.75, k));
    if (k <= 10) CHECK_NEAR(weight[0], -mean / std::sqrt(square), 1e-6);
    CHECK(std::fpclassify(weight[0]) != FP_SUBNORMAL);
  }
  CHECK(weight[0] == 0);
}

TEST_CASE("Adam fits a product, which no linear function explains") {
  testing::for_each_seed(3, [](Rng& rng) {
    Student student(rng);
    for (int k = 0; k < 1000; ++k) student.step();
    double error = 0;
    for (int k = 0; k < 100; ++k) error += student.step() / 100;
    CHECK(error < 0.02 / 9);  // The product's variance is 1/9.
  });
}

TEST_CASE("training goes on after a load as if it had not stopped") {
  Student first(Rng(1));
  Student second(Rng(2));
  for (int k = 0; k < 20; ++k) first.step();
  const std::string bytes = Archive::to_bytes("test", [&](Archive& to) { first.persist(to); });
  Archive::from_bytes(bytes, "test", [&](Archive& from) { second.persist(from); });
  for (int k = 0; k < 20; ++k) CHECK(first.step() == second.step());
  CHECK(first.network.weights() == second.network.weights());

  Network other({2, {3}, 1});
  CHECK_FAILS(Archive::from_bytes(bytes, "test", [&](Archive& from) { from("network", other); }),
              "[3] tanh units");
  NetworkShape twin = first.network.shape();
  twin.layer_norm = !twin.layer_norm;
  Network as_large(twin);
  CHECK_FAILS(Archive::from_bytes(bytes, "test", [&](Archive& from) { from("network", as_large); }),
              "with layer norm");
  Vector huge = Vector::Constant(13, 1e300);
  CHECK_FAILS(Archive::from_bytes(
                  Archive::to_bytes("test",
                                    [&](Archive& to) {
                                      to.same("network", "2 inputs, [3] tanh units, 1 outputs");
                                      to("weights", huge);
                                    }),
                  "test", [&](Archive& from) { other.persist(from); }),
              "too large for single precision");
}

TEST_CASE("a target network closes its gap geometrically") {
  Rng rng(1);
  Network source({3, {5}, 2});
  Network target = source;
  source.draw_parameters(rng);
  for (int k = 0; k < 10; ++k) polyak_update(target, source, 0.1);
  CHECK(target.weights().isApprox(static_cast<float>(1 - std::pow(0.9, 10)) * source.weights()));
  CHECK_FAILS(polyak_update(target, Network({3, {4}, 2}), 0.1), "shape of its source");
  CHECK_FAILS(polyak_update(target, source, 2), "share: must be");
}

TEST_CASE("Adam refuses bad input, and a gradient that has diverged leaves no trace") {
  CHECK_FAILS(Adam(2, {.beta1 = 1}), "beta1: must be");
  CHECK_FAILS(Adam(-1), "size: must be");
  Adam adam(2, {.learning_rate = 0.5});
  Eigen::VectorXf weights = Eigen::VectorXf::Zero(2);
  CHECK_FAILS(adam.step(weights.head(1)), "for 2 weights, but has 1");
  for (const float wild : {std::nanf(""), 1e30F}) {
    adam.gradient() << 1, wild;
    CHECK_FAILS(adam.step(weights), "diverged");
  }
  adam.gradient() += Eigen::Vector2f(-1, 4);
  adam.step(weights);
  CHECK(weights.isApprox(Eigen::Vector2f(0.5, -0.5)));
}
