#include <cmath>
#include <numbers>

#include <boost/math/special_functions/beta.hpp>

#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// `size` rewards that alternate round 1, under N(0, 1) noise and prior. The posterior is
/// N(sum / (size + 1), 1 / (size + 1)).
GaussianArm unit_arm(Index size) {
  GaussianArm arm(Gaussian(), Gaussian{});
  for (Index i = 0; i < size; ++i) arm.add(i % 2 == 0 ? 0 : 2);
  return arm;
}

std::function<double(double)> unit_arm_cdf(double size) {
  return
      [=](double x) { return std::erfc((size / (size + 1) - x) * std::sqrt((size + 1) / 2)) / 2; };
}

}  // namespace

TEST_CASE("every sampler draws a Gaussian arm's posterior under every schedule") {
  const GaussianArm arm = unit_arm(4);
  for (const std::string& name : sampler_names) {
    CAPTURE(name);
    const auto gap = [&](const LangevinOptions& options, double tolerance, Index count) {
      const Draws draws = draw(arm, make_sampler(name, options), count, tolerance);
      CHECK(draws.report.warnings().empty());
      return cdf_gap(draws.values.row(0), unit_arm_cdf(4));
    };
    CHECK(gap({}, 1e-4, 4000) < cdf_gap_bound(1e-4, 4000));
    // These two have a step of 0.02 and 0.005 of the inverse curvature: a KL bias under 1e-4.
    CHECK(gap({.schedule = Schedule::fixed, .step_size = 0.016, .steps = 400}, 1, 2000) <
          cdf_gap_bound(1e-4, 2000));
    CHECK(gap({.schedule = Schedule::theory}, 0.5, 1000) < cdf_gap_bound(0.01, 1000));
  }
}

TEST_CASE("every sampler draws a skewed Beta posterior through the logit") {
  BernoulliArm arm(Beta({0.5, 1}));
  for (int i = 0; i < 12; ++i) arm.add(i == 0 ? 1 : 0);
  for (const std::string& name : sampler_names) {
    CAPTURE(name);
    const Draws draws = draw(arm, make_sampler(name), 4000, 1e-3);
    CHECK(cdf_gap(draws.values.row(0), [](double p) { return boost::math::ibeta(1.5, 12, p); }) <
          cdf_gap_bound(1e-3, 4000));
  }
}

TEST_CASE("chained draws on an unchanged posterior are nearly uncorrelated") {
  for_each_seed(1, [](Rng& rng) {
    const GaussianArm gaussian = unit_arm(100);
    BernoulliArm bernoulli{Beta()};
    for (int i = 0; i < 30; ++i) bernoulli.add(i < 2 ? 1 : 0);
    constexpr Index count = 4000;
    for (const Potential* potential : std::array<const Potential*, 2>{&gaussian, &bernoulli}) {
      for (const std::string& name : sampler_names) {
        CAPTURE(name);
        const Draws draws =
            draw(*potential, make_sampler(name), count, 0.002, Init::chained, rng());
        // A correlation r costs a KL divergence of r^2 / 2, given the start.
        CHECK_NEAR(lag_one_correlation(draws.values.row(0)), 0,
                   std::sqrt(0.002) + 4 / std::sqrt(count));
      }
    }
  });
}

TEST_CASE("a chained draw costs less than a cold one") {
  const GaussianArm arm = unit_arm(1000);
  for (const std::string& name : sampler_names) {
    CAPTURE(name);
    CHECK(draw(arm, make_sampler(name), 200, 0.01, Init::chained).report.gradient_evals <
          draw(arm, make_sampler(name), 200, 0.01, Init::cold).report.gradient_evals);
  }
}

TEST_CASE("with drift 0.5 and noise variance 1, ULA has variance 4/3 and MALA 1") {
  GaussianArm arm(Gaussian({.std = std::numbers::sqrt2}), Gaussian({.std = std::numbers::sqrt2}));
  arm.add(0);
  constexpr Index count = 20'000;
  const LangevinOptions options{.schedule = Schedule::fixed, .step_size = 0.5, .steps = 20};
  const double error = 4 * std::sqrt(2.0 / count);
  CHECK_NEAR(variance(draw(arm, Ula(options), count).values.row(0)), 4.0 / 3, error * 4 / 3);
  CHECK_NEAR(variance(draw(arm, Mala(options), count).values.row(0)), 1, error);
  CHECK_NEAR(
      variance(
          draw(arm,
               Underdamped(
                   {.schedule = Schedule::fixed, .step_size = 0.5, .steps = 20, .momentum = 0.3}),
               count)
              .values.row(0)),
      1, error);
}

TEST_CASE("the temperature stays put when the step changes") {
  const GaussianArm arm = unit_arm(50);
  constexpr Index count = 4000;
  for (const double h : {0.02, 0.2}) {
    const Ula ula({.schedule = Schedule::fixed, .step_size = h * 50 / 51, .steps = 500});
    CHECK_NEAR(variance(draw(arm, ula, count).values.row(0)) * 51 * (1 - h / 2), 1,
               4 * std::sqrt(2.0 / count));
  }
}

TEST_CASE("a preconditioned fixed step is in units of the inverse curvature") {
  const GaussianArm arm = unit_arm(5000);
  const Ula ula({.schedule = Schedule::fixed,
                 .step_size = 0.5,
                 .steps = 40,
                 .preconditioner = Preconditioning::dense});
  CHECK_NEAR(variance(draw(arm, ula, 8000).values.row(0)) * 5001 * 0.75, 1,
             4 * std::sqrt(2.0 / 8000));
}

TEST_CASE("the fixed schedule does exactly the work asked for") {
  const GaussianArm arm = unit_arm(100);
  const Opaque summed(arm);
  const auto cost = [&](Owned<Sampler> sampler) {
    return draw(summed, std::move(sampler), 1).report;
  };
  LangevinOptions options{
      .schedule = Schedule::fixed, .step_size = 0.1, .steps = 12, .batch_size = 5};
  CHECK(cost(Sgld(options)).steps == 12);
  CHECK(cost(Sgld(options)).observation_gradients == 100 + 12 * 5);  // The start is checked first.
  options.inner_steps = 4;
  CHECK(cost(SarahLd(options)).observation_gradients == 3 * 100 + 9 * 2 * 5);
  CHECK(cost(SvrgLd(options)).gradient_evals == 3 + 9 * 2);
}

TEST_CASE("the default batch and inner loop follow the data as it grows") {
  PosteriorSampler chains(SarahLd({.schedule = Schedule::fixed, .step_size = 0.1, .steps = 20}),
                          Init::cold);
  Rng rng(1);
  Vector x;
  const auto cost = [&](Index size) {
    const GaussianArm arm = unit_arm(size);
    return chains.draw(Opaque(arm), 1, rng, x).observation_gradients;
  };
  CHECK(cost(25) == 4 * 25 + 16 * 2 * 5);
  CHECK(cost(100) == 2 * 100 + 18 * 2 * 10);
}

TEST_CASE("batches mix old and new observations, and may exceed the data") {
  GaussianArm arm(Gaussian({.std = 100}), Gaussian{});
  for (int i = 0; i < 10; ++i) arm.add(i < 5 ? 0 : 1);
  for (const Index batch : {5, 1000}) {
    for (const char* name : {"sgld", "svrg_ld", "sarah_ld"}) {
      const Draws draws = draw(arm, make_sampler(name, {.batch_size = batch}), 2000);
      CHECK_NEAR(draws.values.mean(), 0.5, 4 * std::sqrt(0.12 / 2000));
    }
  }
}

TEST_CASE("a fixed step that is far too large is a named error, or is rejected") {
  const GaussianArm arm = unit_arm(10);
  const LangevinOptions options{.schedule = Schedule::fixed, .step_size = 100, .steps = 500};
  for (const char* name : {"ula", "sgld", "svrg_ld", "sarah_ld", "underdamped"}) {
    CHECK_FAILS(draw(arm, make_sampler(name, options), 1),
                "lower the sampler's step_size from 100");
  }
  for (const std::string& name : sampler_names) {
    CAPTURE(name);
    const LangevinOptions ten{.schedule = Schedule::fixed, .step_size = 10, .steps = 500};
    try {
      const Draws draws = draw(arm, make_sampler(name, ten), 5);
      CHECK(draws.values.allFinite());
    } catch (const NumericalError& error) {
      CHECK_CONTAINS(error.what(), "step_size");
    }
  }
  const Draws brief = draw(arm, Ula({.schedule = Schedule::fixed, .step_size = 3, .steps = 5}), 20);
  CHECK_CONTAINS(brief.report.warnings().at(0), "lower step_size");
  const Draws stuck = draw(arm, Mala(options), 5);
  CHECK(stuck.values.allFinite());
  CHECK_CONTAINS(stuck.report.warnings().at(0), "proposals were accepted");
}

TEST_CASE("the theory schedule takes the steps of its formula") {
  // With alpha = L gamma = 101 and tolerance 0.1, eta L = min(1 / (160 sqrt 2), 0.3 / 320).
  const GaussianArm arm = unit_arm(100);
  const double h = 0.3 / 320;
  Chain chain{.position = Vector::Constant(1, 100.0 / 101 + 1)};
  Rng rng(1);
  const double initial_kl = 101.0 / 2 + std::log1p(1 / h) / 2;
  const SamplerReport report = SarahLd({.schedule = Schedule::theory}).draw(arm, 0.1, chain, rng);
  CHECK_NEAR(report.steps, std::log(2 * initial_kl / 0.1) / h, 1);
}

TEST_CASE("the theory schedule refuses a draw over its budget, with the number") {
  const GaussianArm arm = unit_arm(1000);
  const SarahLd sampler({.schedule = Schedule::theory, .max_steps = 10'000});
  const double h = 3e-3 / 320;
  const double steps = std::ceil(std::log(std::log1p(1 / h) / 1e-3) / h);
  CHECK_FAILS(sampler.check(arm, 1e-3), "needs " + std::to_string(std::lround(steps)) + " steps");
  CHECK_FAILS(draw(arm, sampler, 1, 1e-3), "over the budget of 10000");
}

TEST_CASE("the theory schedule refuses where no constant is known, unless given one") {
  GaussianArm arm(StudentT(), Gaussian{});
  arm.add(1);
  CHECK_FAILS(draw(arm, SarahLd({.schedule = Schedule::theory}), 1), "log-Sobolev constant");
  CHECK(
      draw(arm, SarahLd({.schedule = Schedule::theory, .log_sobolev = 0.8}), 1, 0.5).report.steps >
      100);
}

TEST_CASE("as_published runs one chain over all blocks, observation by observation") {
  GaussianArms model({.action_space = Space::discrete(2)}, {.noise_std = 1, .prior = Gaussian()});
  for (int i = 0; i < 16; ++i) model.observe({}, i % 2, {.reward = i % 2 == 0 ? -1.0 : 2.0});
  PosteriorSampler chains(
      SarahLd({.schedule = Schedule::fixed, .step_size = 0.05, .steps = 240, .as_published = true}),
      Init::cold);
  Rng rng(1);
  Vector x;
  Vector sum = Vector::Zero(2);
  SamplerReport report;
  for (int k = 0; k < 500; ++k) {
    report = chains.draw(model, 1, rng, x);
    sum += x;
  }
  CHECK(report.draws == 1);
  CHECK(report.observation_gradients == 60 * 16 + 180 * 2 * 4);
  CHECK_NEAR(sum[0] / 500, -8.0 / 9, 4 / std::sqrt(9 * 500));
  CHECK_NEAR(sum[1] / 500, 16.0 / 9, 4 / std::sqrt(9 * 500));
}

TEST_CASE("an option that would have no effect is refused") {
  CHECK_FAILS(Ula({.step_size = 0.1}), "step_size: has no effect under the adaptive schedule");
  CHECK_FAILS(Ula({.batch_size = 10}), "batch_size: has no effect on a full gradient");
  CHECK_FAILS(Underdamped({.batch_size = 10}), "batch_size: has no effect on a full gradient");
  CHECK_FAILS(Sgld({.inner_steps = 10}), "inner_steps: has no effect on a minibatch gradient");
  CHECK_FAILS(Mala({.estimator = Estimator::sarah}), "underdamped sampler only");
  CHECK_FAILS(Sgld({.schedule = Schedule::fixed, .steps = 10}), "step_size: is required");
  CHECK_FAILS(SarahLd({.schedule = Schedule::theory, .batch_size = 10}),
              "no effect under the theory");
  CHECK_FAILS(SarahLd({.preconditioner = Preconditioning::dense, .as_published = true}),
              "must be none");
  CHECK_FAILS(AutoSampler({.max_steps = 0}), "max_steps: must be from 1");
}
