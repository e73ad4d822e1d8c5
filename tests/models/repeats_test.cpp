#include <random>

#include <lapsrl/models/mlp_dynamics.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/seeds.hpp"

namespace lapsrl::testing {

TEST_CASE("a row's variance is the scatter of its repeats, with the usual one as an observation") {
  detail::Repeats repeats;
  repeats.add(Vector{{0, 5, 1}}, 1);
  repeats.add(Vector{{1, 9, 9}}, 1);
  CHECK(repeats.empty());
  repeats.add(Vector{{0, 5, 2}}, 1);
  repeats.add(Vector{{0, 5, 6}}, 1);
  CHECK_EQ(repeats.variance(1, 0, 12), 12);
  CHECK_NEAR(repeats.variance(0, 0, 12), 12.0 / 3, 1e-12);
  CHECK_NEAR(repeats.variance(3, 1, 12), (12.0 + 14) / 3, 1e-12);
}

TEST_CASE("a network does not believe that an empty shop sells") {
  for_each_seed(3, [](Rng& rng) {
    MlpDynamics model({Space::box(Vector{{0.0}}, Vector{{20.0}}), Space::discrete(11), 30});
    double stock = 0;
    const auto sell = [&](Index order) {
      const double held = std::min(stock + static_cast<double>(order), 20.0);
      const double sold = std::min<double>(held, std::poisson_distribution(4.0)(rng));
      model.observe({stock}, order, {{held - sold}, 5 * sold - 2 * static_cast<double>(order)});
      stock = held - sold;
    };
    for (int k = 0; k < 3000; ++k) sell(rng.uniform() < 0.3 ? rng.index(11) : stock < 5 ? 9 : 0);
    stock = 0;
    for (int k = 0; k < 8; ++k) sell(0);
    Vector estimate;
    model.point_estimate(estimate);
    model.world(estimate);
    sell(0);  // It now learns the noise.

    Transitions idle{Matrix{{0.0}}, Matrix{{0.0}}};
    idle.prepare_outcomes();
    dynamic_cast<const Dynamics&>(*model.estimated_world()).simulate(idle);
    CHECK_LT(idle.rewards[0], 4);
  });
}

}  // namespace lapsrl::testing
