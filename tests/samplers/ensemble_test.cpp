#include <algorithm>

#include <lapsrl/samplers/ensemble.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

TEST_CASE("an ensemble's draws are its few members, from either start") {
  const LinearPotential potential = linear_problem(50, Vector::Ones(2));
  for (const Init init : {Init::cold, Init::chained}) {
    const Draws draws = draw(potential, Ensemble({.members = 3}), 60, 0.01, init);
    Vector values = draws.values.row(0);
    std::ranges::sort(values);
    const double spread = std::sqrt(variance(values));
    CHECK(((values.tail(59) - values.head(59)).array() > spread / 20).count() == 2);
  }
}

TEST_CASE("many members spread about as the posterior does, with much data or little") {
  for (const Index size : {1, 400}) {
    CAPTURE(size);
    const LinearPotential potential = linear_problem(size, Vector{{1, 30, 1e-4}});
    const Matrix members = draw(potential, Ensemble({.members = 1000}), 400).values;
    const Matrix exact = draw(potential, AutoSampler(), 2000).values;
    for (Index j = size == 1 ? 2 : 0; j < 3; ++j) {
      const double deviation = std::sqrt(variance(exact.row(j)));
      CHECK_NEAR(members.row(j).mean(), exact.row(j).mean(), 0.3 * deviation);
      CHECK_NEAR(std::sqrt(variance(members.row(j))) / deviation, 1, 0.25);
    }
  }
}

TEST_CASE("without the bootstrap, members agree wherever the data decides") {
  const LinearPotential potential = linear_problem(400, Vector::Ones(1));
  const auto spread = [&](bool bootstrap) {
    return std::sqrt(
        variance(draw(potential, Ensemble({.bootstrap = bootstrap}), 50).values.row(0)));
  };
  CHECK(spread(false) < spread(true) / 10);
}
