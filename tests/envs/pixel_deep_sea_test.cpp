#include <algorithm>
#include <array>
#include <cmath>

#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/pixel_deep_sea.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"
#include "tests/support/reference.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// What came of one action at one pixel.
struct Outcomes {
  Average pixel;
  Average reward;
  Average squares;

  /// From the last three columns of a row of deep_sea.csv.
  double distance(const Vector& row) const {
    const double deviation = std::sqrt(std::max(squares.mean() - square(reward.mean()), 0.0));
    return (Vector{{pixel.mean(), reward.mean(), deviation}} - row.tail(3)).cwiseAbs().maxCoeff();
  }
};

}  // namespace

TEST_CASE("both forms of deep sea show and pay what bsuite's do") {
  const Matrix rows = reference("deep_sea.csv", "reward_std");
  REQUIRE(rows.rows() == 40);
  const Vector places = Vector::LinSpaced(16, 0, 15);
  for (const bool stochastic : {false, true}) {
    PixelDeepSea env({.size = 4, .stochastic = stochastic});
    env.reset(1);
    Rng rng(1);
    std::array<std::array<Outcomes, 2>, 16> seen;
    for (int episode = 0; episode < 200'000; ++episode) {
      Step step{.observation = env.reset()};
      while (!step.terminated) {
        const Index action = rng.index(2);
        Outcomes& outcomes = seen.at(std::lround(places.dot(step.observation.vector())))[action];
        step = env.step(action);
        outcomes.pixel.add(places.dot(step.observation.vector()));
        outcomes.reward.add(step.reward);
        outcomes.squares.add(square(step.reward));
      }
    }
    for (Index left = stochastic ? 20 : 0, end = left + 20; left < end; left += 2) {
      CAPTURE(left);
      const auto& actions = seen.at(std::lround(rows(left, 1)));
      const auto distance = [&](Index right) {
        return std::max(actions[1 - right].distance(rows.row(left)),
                        actions[right].distance(rows.row(left + 1)));
      };
      // Either action may be the right one. The rarest pair's mean has a standard error of 0.015.
      CHECK_LT(std::min(distance(0), distance(1)), stochastic ? 0.06 : 1e-6);
    }
  }
}

TEST_CASE("the oracle earns bsuite's optimal return in deep sea from pixels") {
  PixelDeepSea env({.size = 12});
  env.reset(1);
  Oracle oracle(env.spec(), *env.ground_truth(), Greedy());
  const Played best = play(env, oracle);
  CHECK_NEAR(best.total_reward, 0.99, 1e-12);
  CHECK(best.regret == 0);

  PixelDeepSea windy({.size = 12, .move_cost = 0, .stochastic = true});
  CHECK_NEAR(windy.ground_truth()->optimal_value(windy.reset(1)), std::pow(11.0 / 12, 11), 1e-12);
}
