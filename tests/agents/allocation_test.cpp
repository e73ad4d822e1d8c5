// Once a loop has warmed up, its steps take nothing from the heap.

#include <cstdlib>
#include <vector>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/envs/pendulum.hpp>
#include <lapsrl/envs/reacher.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/models/networks/network_regression.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/nn/optimizer.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/icem.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/sanitized.hpp"

using namespace lapsrl;

#if defined(__GLIBC__) && !defined(LAPSRL_SANITIZED)

namespace {

thread_local Index allocations = 0;

template <class Action>
Index allocations_in(Action action) {
  const Index before = allocations;
  action();
  return allocations - before;
}

/// A draw may allocate, but one of 300 steps no more often than one of 100.
template <class Sampler>
void check_steps(const Potential& potential, LangevinOptions options) {
  const auto count = [&](Index steps) {
    (options.schedule == Schedule::fixed ? options.steps : options.max_steps) = steps;
    const Sampler sampler(options);
    Rng rng(1);
    Chain chain{.position = Vector::Zero(potential.dimension())};
    return allocations_in([&] { sampler.draw(potential, 1, chain, rng); });
  };
  count(100);  // The potential makes room for its batches.
  CHECK(count(300) == count(100));
}

void check_samplers(const Potential& potential, const LangevinOptions& options) {
  LangevinOptions batched = options;
  batched.batch_size = 20;
  check_steps<Ula>(potential, options);
  check_steps<Mala>(potential, options);
  check_steps<Underdamped>(potential, options);
  check_steps<Sgld>(potential, batched);
  check_steps<SvrgLd>(potential, batched);
  check_steps<SarahLd>(potential, batched);
}

}  // namespace

// Eigen and operator new both end in these, which glibc lets a program replace.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

void* calloc(std::size_t nmemb, std::size_t size) noexcept {
  ++allocations;
  return __libc_calloc(nmemb, size);
}

void* realloc(void* ptr, std::size_t size) noexcept {
  ++allocations;
  return __libc_realloc(ptr, size);
}
}

TEST_CASE("the count sees the allocations of Eigen and of the standard library") {
  const Space space = Space::unbounded(1000);
  CHECK(allocations_in([] { Space::unbounded(3); }) >= 2);
  CHECK(allocations_in([&] { space.clip(space.low()); }) >= 2);
}

TEST_CASE("a sampler's step allocates nothing") {
  Rng rng(1);
  for (const Index dimension : {3, 70}) {
    LinearPotential linear(dimension, Gaussian(), 1);
    LogisticPotential logistic(dimension, Gaussian());
    NetworkRegression network({.shape = {dimension, {5, 4}, 1}, .noise_std = 1});
    Vector features(dimension);
    for (int i = 0; i < 130; ++i) {
      rng.fill_normal(features);
      linear.add(features, features[0]);
      logistic.add(features, features[0] > 0);
      network.add(features, features.head(1));
    }
    CAPTURE(dimension);
    LangevinOptions fixed{.schedule = Schedule::fixed, .step_size = 1e-3};
    check_samplers(logistic, fixed);
    check_samplers(network, fixed);
    check_samplers(network, {});
    check_steps<AutoSampler>(network, {});
    fixed.preconditioner = Preconditioning::dense;
    check_samplers(linear, fixed);
  }
}

TEST_CASE("an environment's step allocates nothing") {
  const auto check = [](Environment&& env) {
    Rng rng(1);
    env.reset();
    const auto play = [&] {
      for (int i = 0; i < 500; ++i) {
        const Step step = env.step(env.spec().action_space.sample(rng));
        if (step.terminated || step.truncated) env.reset();
      }
    };
    CHECK(allocations_in(play) == 0);
  };
  check(GaussianBandit());
  check(CartPole());
  check(Pendulum());
  check(Reacher());
}

TEST_CASE("a step planned in a network allocates nothing") {
  Reacher env;
  MlpDynamics model(env.spec());
  Icem planner;
  planner.plan(model.example_world(), env.spec());
  Rng rng(1);
  const Observation observation = env.reset();
  planner.act(observation, 0, rng);
  CHECK(allocations_in([&] { planner.act(observation, 1, rng); }) == 0);
}

TEST_CASE("a step of training allocates nothing, also on a smaller batch") {
  for (const bool sparse : {false, true}) {
    Network network({5, {20, 9}, 2, Activation::smooth_relu, true, sparse});
    Network target = network;
    NetworkPass pass(network);
    Adam adam(network.parameter_count(), {.max_norm = 1});
    const auto train = [&](Index rows) {
      if (sparse) {
        SparseRows& inputs = pass.sparse_inputs();
        for (Index i = 0; i < rows; ++i) {
          inputs.add_row();
          inputs.add(i % 5, 1);
        }
      } else {
        pass.inputs(rows).setOnes();
      }
      network.forward(pass);
      pass.output_gradient() = pass.outputs().array() - 1;
      network.backward(pass, {.weights = &adam.gradient(), .inputs = true});
      adam.step(network.weights());
      polyak_update(target, network, 0.01);
    };
    train(50);
    CHECK(allocations_in([&] { train(50); }) == 0);
    CHECK(allocations_in([&] { train(7); }) == 0);
  }
}

TEST_CASE("a pull allocates only when a record of the data grows") {
  GaussianBandit env({.means = std::vector{0.0, 0.0, 0.0}});
  const auto check = [&](Agent&& agent) {
    const auto play = [&] {
      for (int pull = 0; pull < 2000; ++pull) {
        const Observation observation = env.reset();
        agent.begin_episode();
        const Action action = agent.act(observation);
        agent.observe(observation, action, env.step(action));
      }
    };
    play();
    // The store takes two arrays for each 256 transitions, and arms' rows double.
    CHECK(allocations_in(play) < 2 * 2000 / 256 + 20);
  };
  check(Psrl(GaussianArms(env.spec()), Greedy()));
  check(LaPsrl(GaussianArms(env.spec()), Greedy()));
}

#else

TEST_CASE("allocations are counted only with glibc and without a sanitizer" * doctest::skip()) {}

#endif
