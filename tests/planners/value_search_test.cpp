#include <cmath>

#include <lapsrl/planners/graph/neighbours.hpp>
#include <lapsrl/planners/value_search.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

/// A walk on a line from 0, with steps of `unit` to the left or the right. Reaching 3 steps to the
/// left pays 1, and 30 to the right pays 10. Either ends it, and nothing else pays.
struct Corridor final : Dynamics {
  void simulate(Transitions& batch) const override {
    for (Index i = 0; i < batch.states.rows(); ++i) {
      const double move = discrete ? 2 * batch.actions(i, 0) - 1 : batch.actions(i, 0);
      const double x = batch.states(i, 0) / unit + move;
      batch.next_states(i, 0) = x * unit;
      batch.rewards[i] = x > 29.5 ? 10 : x < -2.5 ? 1 : 0;
      batch.terminated[i] = batch.rewards[i] > 0;
    }
  }

  double unit = 1;
  bool discrete = true;
};

/// x' = a + noise, with the reward x'. Beyond 1, it costs 20 and ends.
struct Ledge final : Dynamics, NoisyDynamics {
  void simulate(Transitions& batch) const override { simulate_with(batch, {}); }
  Index noise_dimension() const override { return noise > 0 ? 1 : 0; }
  void simulate_with(Transitions& batch, const Matrix& normals) const override {
    for (Index i = 0; i < batch.states.rows(); ++i) {
      const double x = batch.actions(i, 0) + (normals.size() > 0 ? noise * normals(i, 0) : 0);
      batch.next_states(i, 0) = x;
      batch.terminated[i] = x > 1;
      batch.rewards[i] = x > 1 ? -20 : x;
    }
  }

  double noise = 0;
};

/// A pendulum too weak to lift itself, whose speed runs away past 10. It pays near rest at the top.
struct RunawayPendulum final : Dynamics {
  void simulate(Transitions& batch) const override {
    for (Index i = 0; i < batch.states.rows(); ++i) {
      const double angle = batch.states(i, 0);
      double speed = batch.states(i, 1);
      batch.rewards[i] = std::cos(angle) < -0.9 && std::abs(speed) < 1 ? 1 : 0;
      speed += 0.025 * (8 * batch.actions(i, 0) - 20 * std::sin(angle));
      if (std::abs(speed) > 10) speed *= 1.02;
      batch.next_states.row(i) << angle + 0.025 * speed, speed;
    }
  }
  Observation observation_of(const Point& state) const override {
    return {std::cos(state[0]), std::sin(state[0]), state[1]};
  }
  Point state_of(const Observation& seen) const override {
    return {std::atan2(seen[1], seen[0]), seen[2]};
  }
};

EnvSpec spec_of(bool discrete, Index horizon) {
  return {
      .observation_space = Space::unbounded(1),
      .action_space = discrete ? Space::discrete(2) : Space::box(-Vector::Ones(1), Vector::Ones(1)),
      .horizon = horizon};
}

double corridor_return(const Corridor& world, Index horizon) {
  ValueSearch planner({.states = 500});
  REQUIRE(planner.plan(world, spec_of(world.discrete, horizon)));
  Rng rng(1);
  Transitions step{.states = Matrix::Zero(1, 1)};
  for (Index time = 0; time < horizon; ++time) {
    step.actions = planner.act({step.states(0, 0)}, time, rng).vector();
    step.prepare_outcomes();
    world.simulate(step);
    if (step.terminated[0]) return step.rewards[0];
    step.states = step.next_states;
  }
  return 0;
}

}  // namespace

TEST_CASE("it passes up a near reward for a far one that there is time for, in any units") {
  for (const double unit : {1e-6, 1.0, 1e6}) {
    for (const bool discrete : {true, false}) {
      CAPTURE(unit);
      CAPTURE(discrete);
      Corridor world;
      world.unit = unit;
      world.discrete = discrete;
      CHECK(corridor_return(world, 60) == 10);
      CHECK(corridor_return(world, 15) == 1);
    }
  }
}

TEST_CASE("states that run away do not blur those that matter") {
  const RunawayPendulum world;
  EnvSpec spec = spec_of(false, 300);
  spec.observation_space = Space::unbounded(3);
  for (const std::uint64_t seed : {1, 2, 3}) {
    ValueSearch planner;
    REQUIRE(planner.plan(world, spec));
    Rng rng(seed);
    Transitions step{.states = Matrix::Zero(1, 2)};
    double total = 0;
    for (Index time = 0; time < spec.horizon; ++time) {
      step.actions =
          planner.act(world.observation_of(step.states.row(0).transpose()), time, rng).vector();
      step.prepare_outcomes();
      world.simulate(step);
      total += step.rewards[0];
      step.states = step.next_states;
    }
    CHECK(total > 100);
  }
}

TEST_CASE("a coordinate that decays is measured by its whole spread") {
  const Vector values = Vector::LinSpaced(1000, 0, -500).array().exp();
  const double spread = std::sqrt((values.array() - values.mean()).square().mean());
  CHECK_NEAR(detail::Neighbours(values).lengths(Vector{{spread}})[0], 1, 1e-9);
}

TEST_CASE("it keeps away from a ledge as far as the noise calls for") {
  const auto mean_action = [](double noise) {
    Ledge world;
    world.noise = noise;
    ValueSearch planner({.states = 500});
    REQUIRE(planner.plan(world, spec_of(false, 20)));
    Rng rng(1);
    double sum = 0;
    for (Index time = 0; time < 20; ++time) sum += planner.act({0.0}, time, rng)[0];
    return sum / 20;
  };
  CHECK(mean_action(0) > 0.95);
  // With a deviation of 0.2, the best action is between 0.4 and 0.5, by the time that is left.
  CHECK_NEAR(mean_action(0.2), 0.45, 0.2);
}

TEST_CASE("it refuses more actions than its table has room for") {
  const EnvSpec spec{.observation_space = Space::unbounded(1),
                     .action_space = Space::discrete(1000)};
  CHECK_THROWS_WITH(ValueSearch().check_spec(spec), doctest::Contains("1000 actions"));
  CHECK_NOTHROW(ValueSearch({.states = 100}).check_spec(spec));
}
