// What a model of dynamics stays unsure of, however much it has seen elsewhere.

#include <cmath>

#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

const EnvSpec field{.observation_space = Space::unbounded(2),
                    .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1)),
                    .horizon = 100};

/// Random steps in a square about 0, of side 2 `unit`, which pay `reward(x, action)`.
void wander(Model& model, Index steps, auto reward, double unit = 1) {
  Rng rng(steps);
  for (Index i = 0; i < steps; ++i) {
    const double x = rng.uniform(-1, 1);
    const double y = rng.uniform(-1, 1);
    const double a = rng.uniform(-1, 1);
    const Observation next{unit * (x + 0.1 * std::sin(2 * y)),
                           unit * (y + 0.1 * a + 0.01 * rng.normal())};
    model.observe({unit * x, unit * y}, {a}, {next, reward(x, a)});
  }
}

Vector deviations_at(const RewardDoubts& doubts, const Matrix& states) {
  Vector deviations;
  doubts.measure(states, deviations, nullptr);
  return deviations;
}

}  // namespace

TEST_CASE("rewards and dynamics stay in doubt far from a million steps") {
  MlpDynamics model(field, {.hidden = {32}});
  model.pace_draws();
  const RewardDoubts& doubts = *model.track_doubts();
  const Matrix places{{0, 0}, {3, 3}};
  const auto slope = [](double x, double /*action*/) { return 2 + x; };

  wander(model, 1000, slope);
  const Vector early = deviations_at(doubts, places);
  wander(model, 1'000'000, slope);
  const Vector late = deviations_at(doubts, places);
  CHECK_LT(late[0], early[0] / 10);
  CHECK_NEAR(late[1], 1 / std::sqrt(3.0), 0.05);  // The rewards' own deviation.

  PosteriorSampler sampler(AutoSampler(), Init::chained);
  Rng rng(1);
  Vector parameters;
  Transitions batch{.states = places, .actions = Matrix::Zero(2, 1)};
  batch.prepare_outcomes();
  Matrix drawn(400, 2);
  for (Index k = -100; k < drawn.rows(); ++k) {
    wander(model, 50, slope);
    sampler.draw(model, 1, rng, parameters);
    dynamic_cast<const Dynamics&>(model.world(parameters)).simulate(batch);
    if (k >= 0) drawn.row(k) = batch.next_states.col(0);
  }
  // A step changes this entry by up to 0.1.
  CHECK_LT(std::sqrt(variance(drawn.col(0))), 0.002);
  CHECK_GT(variance(drawn.col(1)), square(20) * variance(drawn.col(0)));
}

TEST_CASE("the doubt about rewards has the slopes that it states, in any units") {
  for (const double unit : {1e-3, 1e4}) {
    MlpDynamics model(field);
    const RewardDoubts& doubts = *model.track_doubts();
    wander(model, 500, [](double x, double /*action*/) { return 2 + x; }, unit);
    const Matrix places = unit * Matrix{{0.1, 0.3}, {-0.9, 0.8}, {1.02, -0.4}};
    Vector deviations;
    Matrix slopes;
    doubts.measure(places, deviations, &slopes);
    CHECK_GT(unit * slopes.norm(), 0.02);
    for (Index j = 0; j < 2; ++j) {
      Matrix step = Matrix::Zero(3, 2);
      step.col(j).fill(1e-3 * unit);
      const Vector rise =
          deviations_at(doubts, places + step) - deviations_at(doubts, places - step);
      CHECK_LT((rise / (2e-3 * unit) - slopes.col(j)).norm(), 0.02 * slopes.norm());
    }
  }
}

TEST_CASE("costs of effort leave a prize in doubt, and the first one is believed") {
  const Matrix far{{5, 5}};
  const auto effort = [](double /*x*/, double action) { return -0.1 * std::abs(action); };
  for (const auto& [prize, is_believed] : {std::pair{100.0, true}, {1e9, false}}) {
    MlpDynamics model(field);
    const RewardDoubts& doubts = *model.track_doubts();
    wander(model, 2000, effort);
    CHECK(doubts.is_searching());
    CHECK_GT(deviations_at(doubts, far)[0], 0.3);

    model.observe({1, 1}, {0.0}, {{1, 1}, prize});
    wander(model, 2000, effort);
    CHECK(doubts.first_prize().has_value() == is_believed);
    CHECK(doubts.is_searching() != is_believed);
  }
}

TEST_CASE("after a prize, the doubt outweighs the costs of moving and no more") {
  const auto doubt_after_prize = [](double cost) {
    const auto effort = [=](double /*x*/, double action) { return -cost * std::abs(action); };
    MlpDynamics model(field);
    const RewardDoubts& doubts = *model.track_doubts();
    wander(model, 2000, effort);
    model.observe({1, 1}, {0.0}, {{1, 1}, 1.0});
    return deviations_at(doubts, Matrix{{5, 5}})[0];
  };
  CHECK_EQ(doubt_after_prize(0), doctest::Approx(0.05).epsilon(0.01));
  CHECK_EQ(doubt_after_prize(0.05), doctest::Approx(0.15).epsilon(0.01));
  CHECK_EQ(doubt_after_prize(0.4), doctest::Approx(0.3).epsilon(0.01));
}
