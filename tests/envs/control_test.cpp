#include <cmath>

#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/lqr.hpp>
#include <lapsrl/planners/riccati.hpp>

#include "tests/support/average.hpp"
#include "tests/support/files.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

Matrix scalar(double value) { return Matrix::Constant(1, 1, value); }

Matrix times(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }

CartPole::State state_of(const Observation& seen) { return {seen[0], seen[1], seen[2], seen[3]}; }

}  // namespace

TEST_CASE("the mean of LQR's gaps is V* - V^pi, from the second moments of the state") {
  const Matrix A{{1.1, 0.3}, {-0.2, 0.9}};
  const Matrix B{{0.2}, {1.0}};
  const Matrix Q{{2.0, 0.5}, {0.5, 1.0}};
  const Matrix noise{{0.3, -0.1}, {-0.1, 0.2}};
  const Matrix spread{{1.0, 0.6}, {0.6, 0.5}};
  const Matrix mean{{1.0}, {-2.0}};
  constexpr Index horizon = 12;
  Lqr env({.A = A,
           .B = B,
           .Q = Q,
           .R = scalar(0.5),
           .noise_covariance = noise,
           .initial_mean = {{1, -2}},
           .initial_covariance = spread,
           .horizon = horizon});
  const auto expected_cost = [&](auto gain_at) {
    Matrix moments = spread + times(mean, mean.transpose());
    double cost = 0;
    for (Index time = 0; time < horizon; ++time) {
      const Matrix K = gain_at(time);
      const Matrix loop = A - times(B, K);
      cost += times(Q + 0.5 * times(K.transpose(), K), moments).trace();
      moments = times(times(loop, moments), loop.transpose()) + noise;
    }
    return cost;
  };
  // The textbook recursion, which shares nothing with the library's.
  std::vector<Matrix> best_gains(horizon);
  Matrix P = Matrix::Zero(2, 2);
  for (Index time = horizon - 1; time >= 0; --time) {
    const Matrix BP = times(B.transpose(), P);
    best_gains[time] = times(BP, A) / (0.5 + times(BP, B)(0, 0));
    P = Q + times(times(A.transpose(), P), A - times(B, best_gains[time]));
  }
  const double best = expected_cost([&](Index time) { return best_gains[time]; });
  const double worse = expected_cost([](Index) { return Matrix{{0.3, 0.4}}; });

  ScriptedAgent agent([](const Observation& x) { return Action{-0.3 * x[0] - 0.4 * x[1]}; });
  Average regret;
  Average optimum;
  Average earned;
  for (int episode = 0; episode < 40'000; ++episode) {
    const Played played = play(env, agent);
    regret.add(played.regret);
    optimum.add(played.optimal_value);
    earned.add(played.total_reward);
  }
  CHECK_MEAN(regret, worse - best);
  CHECK_MEAN(optimum, -best);
  CHECK_MEAN(earned, -worse);
}

TEST_CASE("LQR's optimal value holds under noise that is not Gaussian, and under none") {
  for (const LqrOptions& options :
       {LqrOptions{.noise = StudentT({.dof = 8, .scale = 2})}, LqrOptions{.noise_std = 0}}) {
    Lqr env(options);
    Oracle oracle(env.spec(), *env.ground_truth(), Riccati());
    Average shortfall;
    for (int episode = 0; episode < 1000; ++episode) {
      const Played played = play(env, oracle);
      shortfall.add(played.optimal_value - played.total_reward);
    }
    CHECK_NEAR(shortfall.mean(), 0, 4 * shortfall.standard_error() + 1e-12);
  }
}

TEST_CASE("LQR names the option that is wrong") {
  const Matrix identity = Matrix::Identity(2, 2);
  CHECK_FAILS(Lqr({.A = Matrix::Ones(2, 3)}), "A: must be 2 by 2, but is 2 by 3");
  CHECK_FAILS(Lqr({.A = identity, .B = Matrix::Ones(3, 1)}), "B: must be 2 by 1");
  CHECK_FAILS(Lqr({.A = identity, .Q = scalar(1)}), "Q: must be 2 by 2");
  CHECK_FAILS(Lqr({.B = identity, .R = scalar(1)}), "R: must be 2 by 2");
  CHECK_FAILS(Lqr({.A = identity, .states = 3}), "states: is 3, but A has 2 rows");
  CHECK_FAILS(Lqr({.Q = Matrix{{1, 0.5}, {0, 1}}}), "Q: must be symmetric");
  CHECK_FAILS(Lqr({.Q = Matrix{{1, 2}, {2, 1}}}), "Q: must be positive semidefinite");
  CHECK_FAILS(Lqr({.Q = Matrix{{0, 1}, {1, 0}}}), "Q: must be positive semidefinite");
  CHECK_FAILS(Lqr({.Q = Matrix{{1e20, 0}, {0, -1e-20}}}), "Q: must be positive semidefinite");
  CHECK_FAILS(Lqr({.R = Matrix::Ones(2, 2)}), "R: must be positive definite");
  CHECK_FAILS(Lqr({.R = scalar(0)}), "R: must be positive definite");
  CHECK_FAILS(Lqr({.A = scalar(NAN)}), "A: must be finite");
  CHECK_FAILS(Lqr({.A = identity, .prior = Gaussian()}), "prior: draws both");
  CHECK_FAILS(Lqr({.noise = Gaussian({.mean = 1})}), "noise: must have mean 0");
  CHECK_FAILS(Lqr({.noise = StudentT({.dof = 2})}), "noise: must have a finite variance");
  CHECK_FAILS(Lqr({.noise_std = 1, .noise_covariance = identity}), "give only one");
  CHECK_FAILS(Lqr({.noise_covariance = -identity}), "noise_covariance: must be positive");
  CHECK_FAILS(Lqr({.A = identity, .initial_mean = {1}}), "initial_mean: needs 2");
  CHECK_FAILS(Lqr({.A = scalar(2), .B = scalar(0), .horizon = 1000}), "overflows");
}

TEST_CASE("LQR takes costs that are singular or in very different units") {
  CHECK_NOTHROW(Lqr({.Q = Matrix{{1e4, -100}, {-100, 1}}}));
  CHECK_NOTHROW(Lqr({.Q = Matrix::Zero(2, 2)}));
  CHECK_NOTHROW(Lqr({.R = Matrix{{1e20, 0}, {0, 1e-20}}}));
}

TEST_CASE("a drawn system follows its prior, and lasts until the next seed") {
  Lqr env({.prior = Gaussian({.mean = 0.2, .std = 0.1})});
  const auto& system = dynamic_cast<const LinearSystem&>(env.ground_truth()->world());
  Average dynamics;
  Average input;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    env.reset(seed);
    dynamics.add(system.A(2, 0));
    input.add(std::pow(system.B(0, 1) - 0.2, 2));
  }
  CHECK_MEAN(dynamics, 0.2);
  CHECK_MEAN(input, 0.01);
  const Matrix before = system.A;
  env.reset();
  CHECK(system.A == before);
}

TEST_CASE("a diverging episode ends with a flag and finite numbers, whatever the action") {
  for (const double gain : {3.0, 1e9, 1e200, -1e300}) {
    CAPTURE(gain);
    Lqr env;
    ScriptedAgent agent([&](const Observation& x) { return Action(gain * x.vector()); });
    const Played played = play(env, agent);
    CHECK(played.last.diverged);
    CHECK(played.last.truncated);
    CHECK_FALSE(played.last.terminated);
    CHECK(played.steps < 20);
    CHECK((played.regret > 1e9 && played.regret <= 2e100));
    CHECK((played.total_reward < 0 && played.total_reward >= -2e100));
  }
}

TEST_CASE("cartpole's steps equal Gymnasium's") {
  const Table table = read_table(source_path("tests/data/cartpole.csv"));
  REQUIRE(table.rows() == 200);
  for (Index row = 0; row < table.rows(); ++row) {
    CAPTURE(row);
    const auto cell = [&](Index column) { return table.columns[column].values[row]; };
    const CartPole::State next =
        CartPole::next_state({cell(0), cell(1), cell(2), cell(3)}, 2 * cell(4) - 1);
    for (Index i = 0; i < 4; ++i) CHECK_NEAR(next[i], cell(5 + i), 1e-12);
    CHECK(CartPole::has_failed(next) == (cell(table.find("terminated")) == 1));
  }
}

TEST_CASE("cartpole's actions scale the force, are clipped, and pay 1 up to the fall") {
  struct Case {
    bool discrete;
    Action action;
    double input;
  };
  for (const Case& test :
       {Case{true, 0, -1}, Case{true, 1, 1}, Case{false, {0.25}, 0.25}, Case{false, {-7.0}, -1}}) {
    CartPole env({.discrete = test.discrete});
    CartPole::State state = state_of(env.reset());
    for (Step step; !step.terminated;) {
      step = env.step(test.action);
      state = CartPole::next_state(state, test.input);
      CHECK(state_of(step.observation) == state);
      CHECK(step.reward == 1);
      CHECK(step.terminated == CartPole::has_failed(state));
    }
  }
}

TEST_CASE("cartpole's linearisation has the closed form") {
  const CartPole env;
  const auto& system = dynamic_cast<const LinearSystem&>(env.ground_truth()->world());
  const double length = 0.5 * (4.0 / 3 - 0.1 / 1.1);
  const double tip = 9.8 / length;
  const double push = -10 / 1.1 / length;
  const Matrix rates{{0, 1, 0, 0}, {0, 0, -0.05 * tip / 1.1, 0}, {0, 0, 0, 1}, {0, 0, tip, 0}};
  CHECK(system.A.isApprox(Matrix::Identity(4, 4) + 0.02 * rates, 1e-14));
  CHECK(system.B.isApprox(0.02 * Matrix{{0}, {(10 - 0.05 * push) / 1.1}, {0}, {push}}, 1e-14));
}
