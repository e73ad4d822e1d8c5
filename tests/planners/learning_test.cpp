#include <lapsrl/planners/learning/drift.hpp>
#include <lapsrl/planners/learning/stages.hpp>
#include <lapsrl/planners/learning/trained_network.hpp>
#include <lapsrl/planners/learning/trust.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;
using namespace lapsrl::detail;

namespace {

constexpr Training training{.units = 32, .learning_rate = 1e-3, .averaging = 0.01};

EnvSpec task(const Space& actions, Index horizon = 1000) {
  return {.observation_space = Space::unbounded(1), .action_space = actions, .horizon = horizon};
}

Space torques(Index count) { return Space::box(-Vector::Ones(count), Vector::Ones(count)); }

/// Two states and the code of an action, which has no scaling.
struct Rescaled {
  Rescaled() {
    Rng rng(1);
    trained.draw(1, rng);
    rng.fill_normal(values);
  }

  Eigen::MatrixXf outputs(const Network& network, const Scaling& scaling) const {
    NetworkPass pass(network);
    FloatBatch inputs = pass.inputs(values.rows());
    inputs = values.cast<float>();
    scaling.apply(values.leftCols(2), FloatBatch(inputs.data(), inputs.rows(), 2,
                                                 Eigen::OuterStride<>(inputs.outerStride())));
    network.forward(pass);
    return pass.outputs();
  }

  TrainedNetwork trained{3, 1, training};
  Matrix values{50, 3};
};

}  // namespace

TEST_CASE_FIXTURE(Rescaled, "a planner's network keeps its function when its units change") {
  const Scaling before = Scaling::uniform(2, 1);
  const Scaling after{Vector{{3, -1}}, Vector{{5, 0.2}}};
  const Eigen::MatrixXf learned = outputs(trained.network(), before);
  REQUIRE_FALSE(outputs(trained.network(), after).isApprox(learned, 0.1F));
  trained.carry_over(before, after);
  CHECK(outputs(trained.network(), after).isApprox(learned, 1e-4F));
  CHECK(outputs(trained.average(), after).isApprox(learned, 1e-4F));
}

TEST_CASE_FIXTURE(Rescaled, "an input that had only jittered does not drown the others") {
  const float drawn = trained.network().weights().norm();
  trained.carry_over({Vector::Zero(2), Vector{{1e-6, 1}}}, Scaling::uniform(2, 1));
  CHECK_LT(trained.network().weights().norm(), 10 * drawn);
}

TEST_CASE("the drift of actions is slow, and has the deviation asked for") {
  Rng rng(1);
  Drift drift(10'000);
  Eigen::ArrayXf last;
  for (int step = 0; step < 100; ++step) last = drift.next(1.5, rng);
  const float variance = last.square().mean();
  CHECK(std::sqrt(variance) == doctest::Approx(1.5).epsilon(0.03));
  CHECK((last * drift.next(1.5, rng)).mean() / variance == doctest::Approx(0.95).epsilon(0.01));
}

TEST_CASE("a drift of discrete actions is in log chances") {
  Rng rng(1);
  const auto policy = Actor::make(1, Space::discrete(2), training);
  policy->restart(rng);
  Choices choices = policy->make_choices();
  const auto log_odds = [&](const Eigen::ArrayXf& lean) {
    policy->propose(Eigen::MatrixXf::Zero(100'000, 1), lean, rng, choices);
    return std::log(choices.codes.col(1).sum() / choices.codes.col(0).sum());
  };
  CHECK(log_odds(Eigen::ArrayXf{{0, 2}}) - log_odds({}) == doctest::Approx(2).epsilon(0.02));
}

TEST_CASE("a narrowed policy wants less entropy of each coordinate") {
  Rng rng(1);
  const auto policy = Actor::make(1, torques(3), training);
  policy->restart(rng);
  Choices choices = policy->make_choices();
  const auto certainty = [&](float narrowing) {
    policy->set_narrowing(narrowing);
    policy->choose(Eigen::MatrixXf::Zero(1, 1), nullptr, choices);
    return choices.certainty[0];
  };
  CHECK(certainty(0) - certainty(0.5F) == doctest::Approx(1.5));
}

TEST_CASE("a run settles between settle_after and twice that, and then stays as it is") {
  const Stages stages(task(torques(4)), {.settle_after = 1000});
  for (const auto& [steps, settled] :
       {std::pair{0, 0.0}, {1000, 0.0}, {1500, 0.5}, {2000, 1.0}, {1'000'000, 1.0}}) {
    const Stage stage = stages.at(steps);
    CHECK(stage.caution == doctest::Approx(1 + settled));
    CHECK(stage.acting_caution == doctest::Approx(settled - 1));
    CHECK(stage.narrowing == doctest::Approx(0.7 * settled));
    CHECK(stage.carried_share == doctest::Approx(0.75 * (1 - settled)));
  }
  CHECK(stages.at(1000).return_steps == 5);
  CHECK(stages.at(2000).return_steps == 8);
}

TEST_CASE("with discrete actions, a run settles only if it is told when") {
  const EnvSpec spec = task(Space::discrete(3));
  CHECK(Stages(spec, {}).at(1e6).acting_caution == -1);
  CHECK(Stages(spec, {.settle_after = 1000}).at(1e6).acting_caution == 0);
}

TEST_CASE("the stages keep what was given, and look no further than the horizon") {
  const Stages given(task(Space::discrete(3)), {.discount = 0.9, .return_steps = 2, .drift = 3});
  CHECK(given.at(100'000).discount == 0.9);
  CHECK(given.at(100'000).return_steps == 2);
  CHECK(given.at(5000).drift == 1.5);
  CHECK(Stages(task(torques(1)), {}).at(100'000).discount == doctest::Approx(0.995));
  CHECK(Stages(task(torques(1), 10), {}).at(100'000).discount == doctest::Approx(0.9));
}

TEST_CASE("trust is the slope of what happens on what was foretold, and outlasts a few shocks") {
  Rng rng(1);
  Player player{Units(1), Actor::make(1, torques(1), training), Critics(2, training)};
  Trust trust(player);
  for (int step = 0; step < 5000; ++step) {
    const double foretold = rng.normal();
    trust.add(foretold, 0.8 * foretold + 0.3 * rng.normal());
  }
  CHECK(trust.share() == doctest::Approx(0.8).epsilon(0.03));
  for (int step = 0; step < 5; ++step) trust.add(100, -100);
  CHECK_GT(trust.share(), 0.65);
  for (int step = 0; step < 500; ++step) trust.add(100, -100);
  CHECK(trust.share() == 0);
}
