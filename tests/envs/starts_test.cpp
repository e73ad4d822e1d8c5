#include <array>

#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/pendulum.hpp>
#include <lapsrl/envs/river_swim.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

TEST_CASE("a reset's options bound that one start") {
  CartPole pole;
  CHECK_EQ(pole.reset(1, {{"low", 0.1}, {"high", 0.1}}).vector(), Vector::Constant(4, 0.1));
  CHECK_LE(pole.reset().vector().cwiseAbs().maxCoeff(), 0.05);
  CHECK_FAILS(pole.reset({}, {{"low", 1}}), "over the `high` of 0.05");
  CHECK_LE(pole.reset().vector().cwiseAbs().maxCoeff(), 0.05);
  CHECK_FAILS(pole.reset({}, {{"hihg", 1}}), "Did you mean 'high'");
  CHECK_EQ(Pendulum().reset(1, {{"x_init", 0}, {"y_init", 0}}).vector(), Vector{{1, 0, 0}});
  CHECK_FAILS(RiverSwim().reset({}, {{"low", 0}}), "It has none");
}

TEST_CASE("a box of whole numbers is drawn from uniformly") {
  const Space space = Space::whole_box(Vector{{-1}}, Vector{{1}});
  constexpr int draws = 9000;
  Rng rng(1);
  std::array<int, 3> counts{};
  for (int k = 0; k < draws; ++k) ++counts.at(space.sample(rng).index() + 1);
  for (const int count : counts) CHECK_NEAR(count, draws / 3.0, 4.5 * std::sqrt(draws * 2 / 9.0));
  CHECK_EQ(space.clip({0.7})[0], 1);
  CHECK_FAILS(Space::whole_box(Vector{{0}}, Vector{{0.5}}), "whole and finite");
}
