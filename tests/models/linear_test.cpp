#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include <Eigen/Cholesky>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/lqr.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/models/linear_dynamics.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

#include "tests/support/average.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

const Mixture two_bumps({{{0.7, 0, 0.2}, {0.3, 1, 0.4}}});

/// Two correlated features, so that the data leave a ridge.
LinearPotential regression(const Distribution& prior, int rows) {
  LinearPotential potential(2, prior, 0.5);
  Rng rng(1);
  for (int i = 0; i < rows; ++i) {
    const double shared = rng.normal();
    const Vector features{{shared, shared + 0.3 * rng.normal()}};
    potential.add(features, 0.8 * features[0] + 0.1 * features[1] + 0.5 * rng.normal());
  }
  return potential;
}

double energy(const Potential& potential, const Vector& x, Vector& gradient) {
  gradient.setZero(x.size());
  return potential.prior_energy(x, gradient) +
         potential.likelihood_energy(x, Batch::all(potential.size()), gradient);
}

/// The first weight, the second, their product and the first's square.
using Features = std::array<double, 4>;
Features features_of(const Vector& w) { return {w[0], w[1], w[0] * w[1], w[0] * w[0]}; }

/// Their posterior means, by summing over a grid.
Features integrate(const Potential& potential) {
  Features sums{};
  double mass = 0;
  Vector gradient;
  Vector weights(2);
  for (int i = -200; i <= 200; ++i) {
    for (int j = -200; j <= 200; ++j) {
      const Vector x{{0.05 * i, 0.05 * j}};
      const double density = std::exp(-energy(potential, x, gradient));
      potential.constrain(x, std::span(weights.data(), 2));
      mass += density;
      for (int k = 0; k < 4; ++k) sums[k] += density * features_of(weights)[k];
    }
  }
  for (double& sum : sums) sum /= mass;
  return sums;
}

void check_draws(const Potential& potential, auto draw) {
  std::array<Average, 4> found;
  Vector weights(2);
  for (int count = 0; count < 4000; ++count) {
    draw(weights);
    for (int k = 0; k < 4; ++k) found[k].add(features_of(weights)[k]);
  }
  const Features expected = integrate(potential);
  for (int k = 0; k < 4; ++k) CHECK_MEAN(found[k], expected[k]);
}

}  // namespace

TEST_CASE("the likelihood from sufficient statistics is the sum over the rows") {
  for (const Distribution& prior : {Distribution(), Distribution(Beta({2, 3}))}) {
    for (const int rows : {1, 2, 50}) {
      const LinearPotential potential = regression(prior, rows);
      std::vector<Index> all(rows);
      std::iota(all.begin(), all.end(), 0);
      const Vector x{{0.3, -1.2}};
      Vector whole = Vector::Ones(2);
      Vector summed = Vector::Ones(2);
      CHECK_NEAR(potential.likelihood_energy(x, Batch::all(rows), whole),
                 potential.likelihood_energy(x, Batch(all), summed), 1e-11);
      CHECK(whole.isApprox(summed, 1e-12));
    }
  }
}

TEST_CASE("the gradient and the curvature are the energy's derivatives under each prior") {
  for (const Distribution& prior : std::vector<Distribution>{Gaussian({.mean = 1, .std = 2}),
                                                             two_bumps, StudentT(), Beta({2, 3})}) {
    const LinearPotential potential = regression(prior, 10);
    const Vector x{{0.4, -0.2}};
    Vector gradient;
    Matrix hessian(2, 2);
    energy(potential, x, gradient);
    REQUIRE(potential.curvature(x, hessian));
    for (Index j = 0; j < 2; ++j) {
      Vector above;
      Vector below;
      const Vector step = 1e-5 * Vector::Unit(2, j);
      const double rise = energy(potential, x + step, above) - energy(potential, x - step, below);
      CHECK_NEAR(gradient[j], rise / 2e-5, 1e-6);
      // Gauss-Newton's approximation is exact off the diagonal.
      CHECK_NEAR(hessian(1 - j, j), (above - below)[1 - j] / 2e-5, 1e-6);
      if (prior->support() == Support::real) {
        CHECK_NEAR(hessian(j, j), (above - below)[j] / 2e-5, 1e-5);
      }
    }
  }
}

TEST_CASE("exact draws and means agree with quadrature, for a Gaussian and a mixture") {
  for (const Distribution& prior :
       std::vector<Distribution>{Gaussian({.mean = 1, .std = 0.5}), two_bumps}) {
    for (const int rows : {0, 1, 6}) {
      CAPTURE(rows);
      const LinearPotential potential = regression(prior, rows);
      Rng rng(2);
      check_draws(potential, [&](Vector& weights) { potential.draw_exact(rng, weights); });
      Vector mean(2);
      potential.exact_mean(mean);
      CHECK_NEAR(mean[0], integrate(potential)[0], 1e-9);
    }
  }
}

TEST_CASE("Langevin draws agree with quadrature under mixture, Student-t and Beta priors") {
  for (const Distribution& prior :
       std::vector<Distribution>{two_bumps, StudentT({.dof = 5, .scale = 0.3}), Beta({2, 3})}) {
    const LinearPotential potential = regression(prior, 6);
    PosteriorSampler sampler(AutoSampler(), Init::cold);
    Rng rng(3);
    check_draws(potential, [&](Vector& weights) { sampler.draw(potential, 1e-4, rng, weights); });
  }
}

TEST_CASE("a row 1e12 times the others does not drown them") {
  LinearPotential potential(2, Gaussian({.std = 1e3}), 1);
  potential.add(Vector{{1, -1}}, 1);
  potential.add(Vector{{1e12, 1e12}}, 3e12);
  Vector mean(2);
  potential.exact_mean(mean);
  CHECK(mean.isApprox(Vector{{2, 1}}, 1e-6));
}

TEST_CASE("a regression states only what is true of it, and refuses bad rows") {
  LinearPotential potential(2, Gaussian({.std = 2}), 0.5);
  potential.add(Vector{{3, 0}}, 1);
  potential.add(Vector{{0, 1}}, 1);
  CHECK(potential.traits().quadratic);
  CHECK_NEAR(potential.regularity().log_sobolev.value(), 0.25 + 4, 1e-9);
  CHECK_NEAR(potential.regularity().observation_smoothness.value(), 36, 1e-12);
  CHECK_FAILS(potential.add(Vector{{1, 2, 3}}, 0), "has 3 features");
  CHECK_FAILS(potential.add(Vector{{1, NAN}}, 0), "NaN");
  CHECK_FAILS(potential.add(Vector{{1, 1}}, 1e200), "deviations");
  CHECK(potential.size() == 2);

  CHECK_FALSE(regression(two_bumps, 1).traits().log_concave);
  CHECK_FALSE(regression(two_bumps, 1).regularity().log_sobolev);
  CHECK_FALSE(regression(StudentT(), 1).has_exact_posterior());
  CHECK(LinearPotential(12, two_bumps, 1).has_exact_posterior());
  Vector mean(13);
  CHECK_FAILS(LinearPotential(13, two_bumps, 1).exact_mean(mean), "no exact posterior");
}

TEST_CASE("draws of [A B] follow the exact posterior on closed-loop data") {
  // Under u = -Kx the data say nothing of two directions, and much of the other two.
  Lqr env({.states = 2, .noise_std = 0.1, .horizon = 400});
  LinearDynamics model(env.spec(), {.prior = Gaussian()});
  Matrix precision = Matrix::Identity(4, 4);
  Matrix moments = Matrix::Zero(4, 2);
  Step step = {.observation = env.reset(1)};
  while (!step.truncated) {
    const Observation x = step.observation;
    const Action u = {-0.5 * x[0] - 0.1 * x[1], -0.3 * x[1]};
    model.observe(x, u, step = env.step(u));
    const Vector z{{x[0], x[1], u[0], u[1]}};
    precision += z.lazyProduct(z.transpose()) / 0.01;
    moments += z.lazyProduct(step.observation.vector().transpose()) / 0.01;
  }
  const Eigen::LLT<Matrix> factors(precision);
  const Matrix mean = factors.solve(moments);
  const Matrix whiten = factors.matrixU();

  // Whitened, the eight parameters are independent standard normals, also from draw to draw.
  const auto check = [&](auto draw) {
    Vector parameters(8);
    std::array<Average, 8> means;
    std::array<Average, 8> squares;
    std::array<Average, 8> neighbours;
    Average lagged;
    Vector last = Vector::Zero(8);
    for (int count = 0; count < 1500; ++count) {
      draw(parameters);
      const LinearSystem& system = model.world(parameters);
      Matrix drawn(4, 2);
      drawn << system.A.transpose(), system.B.transpose();
      const Vector white = Matrix(whiten.lazyProduct(drawn - mean)).reshaped();
      for (int k = 0; k < 8; ++k) {
        means[k].add(white[k]);
        squares[k].add(square(white[k]));
        neighbours[k].add(white[k] * white[(k + 2) % 8]);
      }
      lagged.add(white.dot(last) / 8);
      last = white;
    }
    for (int k = 0; k < 8; ++k) {
      CHECK_MEAN(means[k], 0.0);
      CHECK_MEAN(squares[k], 1.0);
      CHECK_MEAN(neighbours[k], 0.0);
    }
    CHECK_MEAN(lagged, 0.0);
  };
  Rng rng(4);
  check([&](Vector& parameters) { model.draw_exact(rng, parameters); });
  for (const Init init : {Init::cold, Init::chained}) {
    CAPTURE(init);
    PosteriorSampler adjusted(AutoSampler(), init);
    check([&](Vector& parameters) { adjusted.draw(model, 1e-3, rng, parameters); });
    PosteriorSampler sarah(SarahLd(), init);
    check([&](Vector& parameters) { sarah.draw(model, 1e-3, rng, parameters); });
  }
}

TEST_CASE("linear dynamics learns from the input that was applied, and skips a diverged step") {
  const Observation state = {0.1, 0.0, 0.0, 0.0};
  const auto learned = [&](bool discrete, const Action& action) {
    LinearDynamics model(CartPole({.discrete = discrete}).spec());
    model.observe(state, action, {.observation = {0.1, -0.2, 0.0, 0.3}});
    model.observe(state, action, {.observation = {1e100, 0.0, 0.0, 0.0}, .diverged = true});
    CHECK(model.block(0).size() == 1);
    Vector estimate(model.dimension());
    model.point_estimate(estimate);
    return estimate;
  };
  CHECK(learned(false, {-5.0}) == learned(false, {-1.0}));
  CHECK(learned(true, 0) == learned(false, {-1.0}));
}

TEST_CASE("linear dynamics takes its defaults from what is public") {
  const LinearDynamics drawn(Lqr({.prior = Gaussian({.std = 0.2}), .noise_std = 3}).spec());
  CHECK(drawn.options().prior.value()->scale() == 0.2);
  CHECK(drawn.block(2).noise_std() == 3);
  CHECK(drawn.default_warmup_episodes() == 3);
  const LinearDynamics uneven(Lqr({.noise_covariance = Matrix{{4, 0}, {0, 0}}}).spec());
  CHECK(uneven.block(0).noise_std() == 2);
  CHECK(uneven.block(1).noise_std() == 0.03);
  CHECK(LinearDynamics(Lqr({.states = 20, .inputs = 10}).spec()).default_warmup_episodes() == 15);
  CHECK_FAILS(LinearDynamics(RiverSwim().spec()), "linear_dynamics needs");
}
