#include <lapsrl/core/data/table.hpp>
#include <lapsrl/envs/acrobot.hpp>
#include <lapsrl/envs/cartpole_swingup.hpp>
#include <lapsrl/envs/discrete_mountain_car.hpp>
#include <lapsrl/envs/mountain_car.hpp>
#include <lapsrl/envs/neural_mdp.hpp>
#include <lapsrl/envs/pendulum.hpp>
#include <lapsrl/envs/reacher.hpp>
#include <lapsrl/envs/sparse_pendulum.hpp>
#include <lapsrl/envs/windy_cliff.hpp>

#include "tests/support/average.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/reference.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// The rows hold a state, an action, the next state, the reward and the flag.
void check_steps(const Simulation& env, const Matrix& rows) {
  REQUIRE(rows.rows() == 200);
  const Index size = (rows.cols() - 3) / 2;
  for (const auto row : rows.rowwise()) {
    Point state = Vector(row.head(size));
    const Step step = env.move(state, {row[size]});
    for (Index j = 0; j < size; ++j) CHECK_NEAR(state[j], row[size + 1 + j], 1e-12);
    CHECK_NEAR(step.reward, row[2 * size + 1], 1e-12);
    CHECK(step.terminated == (row[2 * size + 2] == 1));

    Transitions published{.states = env.observation_of(Vector(row.head(size))).vector().transpose(),
                          .actions = row.segment(size, 1)};
    published.prepare_outcomes();
    published.next_states = env.observation_of(state).vector().transpose();
    env.spec().reward_function(published);
    CHECK_NEAR(published.rewards[0], step.reward, 1e-12);
    CHECK(published.terminated[0] == step.terminated);
  }
}

}  // namespace

TEST_CASE("the pendulum equals Gymnasium's") {
  check_steps(Pendulum(), reference("pendulum.csv", "terminated"));
}

TEST_CASE("the mountain car equals Gymnasium's") {
  check_steps(MountainCar(), reference("mountain_car_continuous.csv", "terminated"));
  check_steps(DiscreteMountainCar(), reference("mountain_car.csv", "terminated"));
}

TEST_CASE("the acrobot equals Gymnasium's") {
  check_steps(Acrobot(), reference("acrobot.csv", "terminated"));
}

TEST_CASE("the swing-up equals bsuite's") {
  check_steps(CartPoleSwingUp(), reference("cartpole_swingup.csv", "terminated"));
}

TEST_CASE("the swing-up has all of bsuite's observations") {
  const CartPoleSwingUp env({.all_observations = true});
  const Matrix rows = reference("cartpole_swingup_observations.csv", "entry_7");
  REQUIRE(rows.rows() == 50);
  for (const auto row : rows.rowwise()) {
    Point state = Vector(row.head(5));
    env.move(state, {row[5]});
    CHECK_LT((env.observation_of(state).vector() - row.tail(8).transpose()).norm(), 1e-6);
  }
}

TEST_CASE("the sparse pendulum pays at the top alone, and charges for effort") {
  const auto reward = [](Point state, double torque) {
    return SparsePendulum({.effort_cost = 0.3}).move(state, {torque}).reward;
  };
  CHECK(reward({0.3, 0.5}, 0.1) == 1);
  CHECK_NEAR(reward({0, -1}, 0), 0.1, 1e-12);
  CHECK_NEAR(reward({std::acos(0.85), 0}, 0), 0.1, 1e-12);
  CHECK_NEAR(reward({2, 0}, 0), 0, 1e-12);
  CHECK_NEAR(reward({2, 0}, -1), -0.3, 1e-12);
}

TEST_CASE("the cliff's wind blows a walker over as often as its deviation says") {
  WindyCliff env({.wind_std = 0.7});
  env.reset(1);
  Average fallen;
  for (int episode = 0; episode < 4000; ++episode) {
    env.reset();
    const Step step = env.step({1.0});  // To 0.3, which is one deviation from the edge.
    REQUIRE(step.reward == (step.terminated ? 0 : step.observation[0]));
    fallen.add(step.terminated ? 1 : 0);
  }
  CHECK_MEAN(fallen, 0.158655);
}

TEST_CASE("the reacher equals MuJoCo's over whole episodes") {
  const Matrix rows = reference("reacher.csv", "limit_active");
  REQUIRE(rows.rows() == 5 * 51);
  const Reacher env;
  Point state;
  for (const auto row : rows.rowwise()) {
    const Vector observation = row.segment(10, 10);
    if (row[1] == 0) {
      state = env.state_of(observation);
      continue;
    }
    // At the elbow's limit, MuJoCo's solver stops short of the exact force.
    const double tolerance = row[0] == 4 ? 1e-5 : 1e-11;
    const Step step = env.move(state, {row[2], row[3]});
    CHECK((env.observation_of(state).vector() - observation).cwiseAbs().maxCoeff() < tolerance);
    CHECK_NEAR(step.reward, row[20], tolerance);
  }
}

TEST_CASE("the true world and the published reward agree with the environment") {
  const auto check = [](Environment&& env, double tolerance) {
    Rng rng(1);
    Observation observation = env.reset(2);
    const auto& world = dynamic_cast<const Dynamics&>(env.ground_truth()->world());
    for (int t = 0; t < 20; ++t) {
      Action action = env.spec().action_space.sample(rng);
      if (!env.spec().action_space.is_discrete()) action = 0.3 * action.vector();
      const Step step = env.step(action);
      const Point state = world.state_of(observation);
      Transitions batch{.states = state.vector().transpose(),
                        .actions = action.vector().transpose()};
      batch.prepare_outcomes();
      world.simulate(batch);
      CHECK_NEAR(batch.rewards[0], step.reward, tolerance);

      batch.states = observation.vector().transpose();
      batch.next_states = step.observation.vector().transpose();
      batch.rewards[0] = 1;
      env.spec().reward_function(batch);
      CHECK_NEAR(batch.rewards[0], step.reward, tolerance);
      observation = step.observation;
    }
  };
  check(Pendulum(), 1e-12);
  check(MountainCar(), 1e-12);
  check(DiscreteMountainCar(), 1e-12);
  check(Acrobot(), 1e-12);
  check(SparsePendulum(), 1e-12);
  check(CartPoleSwingUp(), 1e-12);
  check(CartPoleSwingUp({.all_observations = true}), 1e-12);
  check(WindyCliff({.wind_std = 0}), 1e-12);
  check(Reacher(), 1e-5);  // MuJoCo places the fingertip by its last Runge-Kutta stage.
  check(NeuralMdp({.noise_std = 1e-9}), 1e-7);
}
