#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/icem.hpp>
#include <lapsrl/planners/value_search.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

/// x' = x + a / unit, with the reward -(x' - 1)^2 - 1. Keeps every action that it is tried with.
struct Line final : Dynamics {
  void simulate(Transitions& batch) const override {
    batch.next_states = batch.states + batch.actions / unit;
    for (Index i = 0; i < batch.states.rows(); ++i) {
      const double x = batch.next_states(i, 0);
      batch.rewards[i] = x > undefined_above ? std::nan("") : -square(x - 1) - 1;
      batch.terminated[i] = x < ends_below;
      tried.push_back(batch.actions(i, 0));
    }
  }

  double unit = 1;
  double undefined_above = infinity;
  double ends_below = -infinity;
  mutable std::vector<double> tried;
};

EnvSpec spec_with(double low, double high) {
  return {.observation_space = Space::unbounded(1),
          .action_space = Space::box(Vector::Constant(1, low), Vector::Constant(1, high)),
          .horizon = 10};
}

/// The last state of an episode from 0.
double steer(Planner& planner, const Line& world, const EnvSpec& spec) {
  REQUIRE(planner.plan(world, spec));
  Rng rng(1);
  double x = 0;
  for (Index time = 0; time < spec.horizon && x >= world.ends_below; ++time)
    x += planner.act({x}, time, rng)[0] / world.unit;
  return x;
}

constexpr IcemOptions plain_cem = {
    .horizon = 3, .color = 0, .keep = 0, .momentum = 0, .narrowest = 1, .act_on_mean = true};

}  // namespace

TEST_CASE("it reaches the goal within bounds, also with one elite, horizon 1 or plain CEM") {
  for (const IcemOptions& options :
       {IcemOptions(), IcemOptions{.elites = 1}, IcemOptions{.horizon = 1}, IcemOptions{.decay = 2},
        plain_cem}) {
    Icem planner(options);
    const Line world;
    CHECK_NEAR(steer(planner, world, spec_with(-0.1, 0.3)), 1, 0.05);
    CHECK(std::ranges::min(world.tried) >= -0.1);
    CHECK(std::ranges::max(world.tried) <= 0.3);
  }
}

TEST_CASE("without bounds, the size of the actions comes from the model") {
  for (const double unit : {1e-6, 1.0, 1e6}) {
    CAPTURE(unit);
    Line world;
    world.unit = unit;
    for (const double low : {-infinity, 0.0}) {
      Icem icem;
      CHECK_NEAR(steer(icem, world, spec_with(low, infinity)), 1, 0.05);
      ValueSearch search({.states = 300});
      CHECK_NEAR(steer(search, world, spec_with(low, infinity)), 1, 0.05);
    }
  }
}

TEST_CASE("a planner that is used again equals a new one") {
  Icem used;
  Icem fresh;
  steer(used, Line(), spec_with(-1, 2));
  CHECK(steer(used, Line(), spec_with(-0.1, 0.3)) == steer(fresh, Line(), spec_with(-0.1, 0.3)));
}

TEST_CASE("a plan whose return is NaN ranks last, below negative returns") {
  Line world;
  world.undefined_above = 0.5;
  Icem planner;
  const double x = steer(planner, world, spec_with(-0.2, 0.2));
  CHECK(x <= 0.5);
  CHECK(x > 0.4);
}

TEST_CASE("nothing is earned after a termination") {
  Line world;
  world.ends_below = -0.05;  // Every step costs, so it is best to end at once.
  Icem planner;
  CHECK(steer(planner, world, spec_with(-0.2, 0.2)) < -0.05);
}

TEST_CASE("the noise has the deviation asked for, and colour correlates its steps") {
  const auto correlation = [](double color) {
    constexpr Index count = 4000;
    Icem planner({.horizon = 10,
                  .population = count,
                  .iterations = 1,
                  .color = color,
                  .keep = 0,
                  .initial_std = 0.02,
                  .narrowest = 1});
    const Line world;
    REQUIRE(planner.plan(world, spec_with(-100, 100)));
    Rng rng(1);
    planner.act({0.0}, 0, rng);
    const Eigen::Map<const Matrix> actions(world.tried.data(), count, 10);
    CHECK_NEAR(actions.col(3).squaredNorm() / count, 4, 4 * 4 * std::sqrt(2.0 / count));
    return actions.col(3).dot(actions.col(4)) / (4 * count);
  };
  CHECK_NEAR(correlation(0), 0, 0.07);
  // The sum of power times cos(2 pi f / 10) over the ten frequencies, divided by the total power.
  CHECK_NEAR(correlation(2), 0.667, 0.08);
}

TEST_CASE("misuse is refused") {
  CHECK_FAILS(Icem({.population = 4, .elites = 5}), "elites: cannot be more");
  CHECK_FAILS(static_cast<void>(Icem().plan(Line(), {.action_space = Space::discrete(2)})),
              "continuous actions");
}

TEST_CASE("a step that ends the task counts, whatever state it leaves") {
  struct Exit final : Dynamics {
    void simulate(Transitions& batch) const override {
      batch.terminated = batch.actions.col(0).array() > 0.5;
      batch.rewards = batch.terminated.cast<double>();
      batch.next_states = batch.terminated.select(std::nan(""), batch.states.array());
    }
  } const world;
  Icem planner({.horizon = 1});
  REQUIRE(planner.plan(world, spec_with(-1, 1)));
  Rng rng(1);
  CHECK(planner.act({0.0}, 0, rng)[0] > 0.5);
}
