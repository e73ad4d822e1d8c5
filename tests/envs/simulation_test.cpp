#include <lapsrl/data/dataset.hpp>
#include <lapsrl/data/table.hpp>
#include <lapsrl/envs/mountain_car.hpp>
#include <lapsrl/envs/neural_mdp.hpp>
#include <lapsrl/envs/pendulum.hpp>
#include <lapsrl/envs/reacher.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// All columns of a file whose last is named `last`.
Matrix reference(const std::string& name, const std::string& last) {
  const Dataset data = read_dataset({.path = source_path("tests/data/" + name), .target = last});
  Matrix all(data.rows(), data.features().cols() + 1);
  all << data.features(), data.numeric_target();
  return all;
}

/// The rows hold a state of two numbers, an action, the next state, the reward and the flag.
void check_steps(const Simulation& env, const Matrix& rows) {
  REQUIRE(rows.rows() == 200);
  for (const auto row : rows.rowwise()) {
    Point state = {row[0], row[1]};
    const Step step = env.move(state, {row[2]});
    CHECK_NEAR(state[0], row[3], 1e-12);
    CHECK_NEAR(state[1], row[4], 1e-12);
    CHECK_NEAR(step.reward, row[5], 1e-12);
    CHECK(step.terminated == (row[6] == 1));
  }
}

}  // namespace

TEST_CASE("the pendulum equals Gymnasium's") {
  check_steps(Pendulum(), reference("pendulum.csv", "terminated"));
}

TEST_CASE("the mountain car equals Gymnasium's") {
  check_steps(MountainCar(), reference("mountain_car_continuous.csv", "terminated"));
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
      const Action action = 0.3 * env.spec().action_space.sample(rng).vector();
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
  check(Reacher(), 1e-5);  // MuJoCo places the fingertip by its last Runge-Kutta stage.
  check(NeuralMdp({.noise_std = 1e-9}), 1e-7);
}
