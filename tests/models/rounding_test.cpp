// What must not depend on how data is coded, where it lies, or how it was rounded.

#include <fmt/format.h>

#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/envs/lqr.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>
#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/models/regression.hpp>
#include <lapsrl/samplers/optimize/standardize.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

double estimated_noise(const std::string& text, bool intercept = true) {
  return *LinearRegression(Dataset(parse_table(text, "data"), "y"), {.intercept = intercept})
              .options()
              .noise_std;
}

/// `value` after a trip through other arithmetic, of double or single precision.
double jittered(double value, bool single, Rng& rng) {
  if (rng.index(2) == 0) return value;
  return single ? std::nextafter(static_cast<float>(value), 0.0F) : std::nextafter(value, 0.0);
}

}  // namespace

TEST_CASE("the noise of a regression counts the rank of text features") {
  constexpr std::array yields = {20.3, 23.1, 18.2, 22.6, 25.4, 27.2, 24.1, 25.9};
  std::string text = "water,light,feed,y\n";
  for (int i = 0; i < 8; ++i) {
    const auto level = [&](int bit) { return (i & bit) != 0 ? "high" : "low"; };
    text += fmt::format("{},{},{},{}\n", level(4), level(2), level(1), yields[i]);
  }
  // Least squares on 0 and 1 leaves a sum of squares of 2.26, with 4 degrees of freedom.
  CHECK_NEAR(estimated_noise(text), 0.7517, 5e-5);
  CHECK_NEAR(estimated_noise(text, false), 0.7517, 5e-5);
}

TEST_CASE("that noise is the same under other codings, offsets and idle columns") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Rng rng(seed);
    std::string plain = "x,g,y\n";
    std::string worded = plain;
    std::string shifted = plain;
    std::string padded = "x,g,twice,constant,y\n";
    const double constant = std::pow(10, rng.uniform(-6, 5));
    for (Index row = 0, rows = 6 + rng.index(40); row < rows; ++row) {
      const double x = rng.normal();
      const Index g = row % 2;
      const double y = x + static_cast<double>(g) + 0.01 * rng.normal();
      plain += fmt::format("{},{},{}\n", x, g, y);
      worded += fmt::format("{},{},{}\n", x, g == 1 ? "high" : "low", y);
      shifted += fmt::format("{},{},{}\n", x + 1e7, g, y + 1e9);
      padded +=
          fmt::format("{},{},{},{},{}\n", x, g, 2 * x, jittered(constant, seed % 2 == 0, rng), y);
    }
    const double expected = estimated_noise(plain);
    CHECK_NEAR(estimated_noise(worded), expected, 1e-10);
    CHECK_NEAR(estimated_noise(padded), expected, 1e-10);
    CHECK_NEAR(estimated_noise(shifted), expected, 1e-6);  // Doubles near 1e9 are 1.2e-7 apart.
  }
  CHECK_FAILS(estimated_noise(
                  "x,y\n0.1,1000000000.3\n0.2,1000000000.6\n0.4,1000000001.2\n0.7,1000000002.1\n"),
              "exactly");
}

TEST_CASE("a constant that gains rounding is scaled as a constant, wherever data is scaled") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Rng rng(seed);
    const double constant = std::pow(10, rng.uniform(-6, 6));
    Matrix exact(40, 3);
    for (auto row : exact.rowwise()) row << rng.normal(), constant, 1;
    Matrix rounded = exact;
    for (double& value : rounded.col(1)) value = jittered(value, seed % 2 == 0, rng);

    CHECK(detail::standardizing_basis(rounded, true) == detail::standardizing_basis(exact, true));

    MlpDynamics model({.observation_space = Space::unbounded(2),
                       .action_space = Space::unbounded(1),
                       .horizon = 100,
                       .may_terminate = false});
    for (Index i = 1; i < rounded.rows(); ++i) {
      model.observe(Vector(rounded.row(i - 1).head(2)), Vector::Constant(1, rng.normal()),
                    {Vector(rounded.row(i).head(2)), rng.normal()});
    }
    const auto& network = dynamic_cast<const NetworkPotential&>(model.block(0));
    const ScaledNetwork scaled =
        network.function(Vector::Zero(network.dimension()), network.parametrization());
    CHECK(scaled.inputs.scale[1] == 0);
    CHECK(scaled.outputs.scale[1] == 0);
    CHECK(scaled.inputs.scale[0] > 1);

    FeatureEncoding encoding{{.name = "x"}, {.name = "discount"}, {.name = "one"}};
    encoding.standardize(rounded);
    CHECK(encoding.sources()[1].scale == 1);
    CHECK_NEAR(encoding.sources()[1].center, constant, 1e-6 * constant);
  }
}

TEST_CASE("a small spread about a large value, or in small units, is no constant") {
  Rng rng(1);
  Vector normals(50);
  rng.fill_normal(normals);
  for (const double offset : {1e5, 1e7, 1e9, 1e12})
    CHECK_FALSE(detail::is_constant(Vector(normals.array() + offset)));
  CHECK_FALSE(detail::is_constant(Vector(1e-20 * normals)));
  CHECK_FALSE(detail::is_constant(Vector{{1'700'000'000, 1'700'000'060}}));
  CHECK_FALSE(detail::is_constant(Vector(1e-5 * normals.array() + 59.3293)));
  CHECK_FALSE(detail::is_constant(Vector{{2460000.5, 2460001.5}}.replicate(5, 1).eval()));
  CHECK_FALSE(detail::is_constant(Vector{{59.32930, 59.32934}}.replicate(5, 1).eval()));
  CHECK_FALSE(detail::is_constant(Vector{{10'000'000, 10'000'001}}));
}

TEST_CASE("chances that were rounded are read and normalised, and wrong ones are not") {
  const auto first_chance = [](const Vector& row) {
    TabularMdp env({.transitions = {Matrix(row.transpose().replicate(row.size(), 1))},
                    .start = std::vector(row.begin(), row.end())});
    env.reset(1);
    const auto& mdp = dynamic_cast<const FiniteMdp&>(env.ground_truth()->world());
    CHECK(mdp.transitions.minCoeff() >= 0);
    return mdp.transitions(0, 0);
  };
  for (const double sixth : {0.16667, 0.1667, 0.167, 0.17})
    CHECK_NEAR(first_chance(Vector::Constant(6, sixth)), 1.0 / 6, 1e-15);
  CHECK_NEAR(first_chance(Vector{{1.0000001, -1e-17}}), 1, 1e-15);
  CHECK_FAILS(first_chance(Vector{{0.5, 0.49}}), "sum to 0.99");
  CHECK_FAILS(first_chance(Vector{{0.3, 0.3, 0.3}}), "sum to 0.9");
  CHECK_FAILS(first_chance(Vector{{1.5, -0.5}}), "from 0 to 1");
}

TEST_CASE("a singular or symmetric matrix is still that after rounding") {
  const Matrix rounded{{0.111111, 0.222222}, {0.2222222, 0.444443}};
  const Matrix root = detail::semidefinite_root("Q", rounded, 2);
  CHECK((root.lazyProduct(root.transpose()) - rounded).norm() < 1e-5);
  CHECK_NOTHROW(detail::semidefinite_root("Q", Matrix{{0.4444, 0.6667}, {0.6667, 1}}, 2));
  CHECK_NOTHROW(probability.check("means", 1.0000000000000002));
  CHECK_FAILS(detail::semidefinite_root("Q", Matrix{{1, 1.001}, {1.001, 1}}, 2), "semidefinite");
  CHECK_FAILS(detail::semidefinite_root("Q", Matrix{{1, 0.5}, {0.501, 1}}, 2), "symmetric");
}
