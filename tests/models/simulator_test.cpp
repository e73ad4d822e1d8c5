#include <array>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/warm_start.hpp>
#include <lapsrl/core/numerics/deviation.hpp>
#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/autodiff_potential.hpp>
#include <lapsrl/models/joint_arms.hpp>
#include <lapsrl/models/simulator.hpp>
#include <lapsrl/planners/icem.hpp>
#include <lapsrl/samplers/gradient_check.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/game.hpp"
#include "tests/support/seeds.hpp"

namespace lapsrl::testing {
namespace {

EnvSpec line_spec() {
  return {.observation_space = Space::unbounded(1),
          .action_space = Space::box(Vector{{-1.0}}, Vector{{1.0}}),
          .horizon = 20,
          .reward_function = [](Transitions& batch) {
            batch.rewards = -batch.next_states.col(0).cwiseAbs();
          }};
}

/// x' = x + gain u.
Equations pushed(double prior_std = 10) {
  return {.parameters = {{"gain", Gaussian({.std = prior_std})}},
          .step = [](const Vector& parameters, Transitions& batch) {
            batch.next_states = batch.states + parameters[0] * batch.actions;
          }};
}

Transitions one_push(const Dynamics& world, double from, double normal = 0) {
  Transitions batch{Matrix{{from}}, Matrix{{0.0}}};
  batch.prepare_outcomes();
  dynamic_cast<const NoisyDynamics&>(world).simulate_with(batch, Matrix{{normal}});
  return batch;
}

/// A reward is N(slope x, 1), where x is the row's last entry.
struct Slope {
  template <class T>
  T operator()(const std::array<T, 1>& slope, const ContextReward& pull) const {
    return -square(pull.reward - slope[0] * pull.context[pull.context.size() - 1]) / 2;
  }
  static double value(const std::array<double, 1>& slope, const Observation& row) {
    return slope[0] * row[row.size() - 1];
  }
};

}  // namespace

TEST_CASE("a simulator's posterior is that of a regression with unknown noise, in any units") {
  for_each_seed(3, [](Rng& rng) {
    for (const double unit : {1e-6, 1.0, 1e6}) {
      constexpr Index count = 200;
      constexpr Index draws = 1000;
      Simulator model(line_spec(), pushed(10 * unit));
      Vector pushes(count);
      Vector moves(count);
      for (Index i = 0; i < count; ++i) {
        pushes[i] = rng.uniform(-1, 1);
        moves[i] = unit * (2 * pushes[i] + 0.3 * rng.normal());
        model.observe({unit}, {pushes[i]}, {{unit + moves[i]}});
      }
      const double fit = pushes.dot(moves) / pushes.squaredNorm();
      const double noise = (moves - fit * pushes).norm() / std::sqrt(count - 3.0);
      const double deviation = noise / pushes.norm();
      const Eigen::ArrayXd gains = draw_posterior(model, draws, rng).by_name.at("gain");
      CHECK_NEAR(gains.mean(), fit, 6 * deviation / std::sqrt(draws));
      CHECK_NEAR(detail::deviation_of(gains), deviation, 6 * deviation / std::sqrt(2.0 * draws));

      const auto& world = dynamic_cast<const Dynamics&>(model.world(Vector{{fit}}));
      CHECK_NEAR(one_push(world, 0, 1).next_states(0), noise, noise / 50);
    }
  });
}

TEST_CASE("a simulator's gradient is right, by differences or its own, with rewards of its own") {
  EnvSpec spec = line_spec();
  spec.reward_function = nullptr;
  Equations equations{.parameters = {{"gain", LogNormal()}, {"price", Gaussian()}},
                      .step = [](const Vector& parameters, Transitions& batch) {
                        batch.next_states = batch.states + parameters[0] * batch.actions;
                        batch.rewards = parameters[1] * batch.states;
                      }};
  std::vector<Vector> gradients;
  for (const bool has_gradient : {false, true}) {
    if (has_gradient) {
      equations.gradient = [](const Vector&, const Transitions& batch, const Matrix& weights) {
        return Vector{
            {batch.actions.col(0).dot(weights.col(0)), batch.states.col(0).dot(weights.col(1))}};
      };
    }
    Simulator model(spec, equations);
    Rng rng(1);
    for (int k = 0; k < 30; ++k) {
      const double from = rng.normal();
      const double push = rng.uniform(-1, 1);
      model.observe({from}, {push}, {{from + 3 * push}, -2 * from});
    }
    if (has_gradient) CHECK(check_gradient(model.block(0)).passed());
    model.block(0).likelihood_energy(Vector{{0.5, 1}}, Batch::all(30),
                                     gradients.emplace_back(Vector::Zero(2)));
    const PosteriorDraws draws = draw_posterior(model, 20, rng);
    CHECK_NEAR(draws.by_name.at("gain").mean(), 3, 0.003);
    CHECK_NEAR(draws.by_name.at("price").mean(), -2, 0.003);
  }
  // A central difference of exp over a step h is too large by a share of h^2 / 6.
  CHECK_NEAR(gradients[0][0] / gradients[1][0], 1 + 1e-4 / 6, 1e-8);
  CHECK_NEAR(gradients[0][1] / gradients[1][1], 1, 1e-8);
}

TEST_CASE("jumps and single precision in a step do not keep a chain busy") {
  EnvSpec spec = line_spec();
  spec.reward_function = nullptr;
  const Equations equations{
      .parameters = {{"gain", LogNormal()}, {"drag", LogNormal()}, {"idle", LogNormal()}},
      .step = [](const Vector& parameters, Transitions& batch) {
        const Matrix next =
            batch.states * (1 - parameters[1] / 100) + parameters[0] * batch.actions;
        batch.next_states = next.cast<float>().cast<double>();
        batch.rewards = 10 * (next.array() > 300).cast<double>();
      }};
  for_each_seed(3, [&](Rng& rng) {
    Simulator model(spec, equations);
    for (int k = 0; k < 100; ++k) {
      const double from = rng.uniform(300, 310);
      const double push = rng.uniform(-1, 1);
      const double next = 0.98 * from + 3 * push + 0.1 * rng.normal();
      model.observe({from}, {push}, {{next}, next > 300 ? 10.0 : 0.0});
    }
    const PosteriorDraws draws = draw_posterior(model, 10, rng);
    CHECK_LT(draws.report.gradient_evals, 100'000);
    CHECK_NEAR(draws.by_name.at("gain").mean(), 3, 0.2);
  });
}

TEST_CASE("a simulator learns the ends that nothing marks") {
  Simulator model(line_spec(), pushed());
  Rng rng(1);
  for (int k = 0; k < 200; ++k) {
    const double place = rng.uniform(-3, 3);
    model.observe({place}, {0.0}, {{place}, 0, place > 2});
  }
  const auto& world = dynamic_cast<const Dynamics&>(model.world(Vector{{1.0}}));
  CHECK_FALSE(one_push(world, 1.7).terminated[0]);
  CHECK(one_push(world, 2.3).terminated[0]);
}

TEST_CASE("a simulator's policy leaves the plan that is being played as it is") {
  const auto next_action = [](bool freezes) {
    LaPsrl agent(Simulator(line_spec(), pushed()), Icem());
    for (const double push : {-1.0, 0.5, 1.0})
      agent.observe({0.0}, {push}, {{push + push * push / 9}});
    agent.begin_episode();
    if (freezes) agent.policy();
    return agent.act({0.3});
  };
  CHECK(next_action(true) == next_action(false));
}

TEST_CASE("a step that gives NaN is refused, unless only some parameters make it") {
  Equations equations = pushed();
  equations.step = [](const Vector& parameters, Transitions& batch) {
    batch.next_states = batch.states.cwiseSqrt().array() + std::sqrt(parameters[0]);
  };
  LaPsrl agent(Simulator(line_spec(), equations), Icem());
  agent.observe({4.0}, {0.0}, {{3.0}});
  const std::string before = bytes_of(agent);
  CHECK_FAILS(agent.observe({-1.0}, {0.5}, {{3.0}}), "gives NaN from [-1] with the action [0.5]");
  TransitionLog log{{Matrix{{1}, {-1}}, Matrix::Zero(2, 1), Matrix::Ones(2, 1), Vector::Zero(2)}};
  log.terminated = log.truncated.setZero(2);
  CHECK_FAILS(observe_all(agent, line_spec(), log), "gives NaN from [-1]");
  CHECK(bytes_of(agent) == before);

  CHECK_FAILS(Simulator({Space::discrete(3), Space::discrete(2), 5}, pushed()), "needs vectors");
  equations.parameters.push_back(equations.parameters[0]);
  CHECK_FAILS(Simulator(line_spec(), equations), "a name of their own");
}

TEST_CASE("one likelihood learns from all arms, which are told apart by features or by number") {
  using Joint = AutoDiffPotential<Slope, 1, ContextReward>;
  Joint joint;
  joint.name_parameters({"slope"});
  const EnvSpec plain{.action_space = Space::discrete(4), .may_terminate = false};
  EnvSpec described{Space::unbounded(2), Space::discrete(4)};
  described.contextual = true;
  described.arm_features = 1;
  for (const EnvSpec& spec : {plain, described}) {
    JointArmsModel model("slope", spec, joint);
    for (const Index arm : {1, 2, 3}) {
      const auto x = static_cast<double>(arm);
      const Observation seen = spec.contextual ? Point{7.0, x} : Point();
      model.observe(seen, arm, {seen, 2 * x});
    }
    // The precision is 1 + 14, and the mean 28 over that.
    Rng rng(1);
    const Eigen::ArrayXd slopes = draw_posterior(model, 4000, rng).by_name.at("slope");
    CHECK_NEAR(slopes.mean(), 28.0 / 15, 4 / std::sqrt(15 * 4000.0));
    CHECK_NEAR(detail::deviation_of(slopes), 1 / std::sqrt(15.0), 4 / std::sqrt(15 * 8000.0));
    model.add_arm();
    CHECK_EQ(model.arm_value(Vector{{2.0}}, spec.contextual ? Point{7.0, 4.0} : Point(), 4), 8);
  }
}

}  // namespace lapsrl::testing
