#include <lapsrl/samplers/ensemble.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

TEST_CASE("an ensemble's draws are its few members, from either start") {
  for_each_seed(1, [](Rng& rng) {
    // In this many dimensions, no two members lie together by chance.
    const LinearPotential potential = linear_problem(50, Vector::Ones(12));
    for (const Init init : {Init::cold, Init::chained}) {
      const Matrix draws = draw(potential, Ensemble({.members = 3}), 60, 0.01, init, rng()).values;
      const double spread = (draws.colwise() - draws.rowwise().mean()).norm() / std::sqrt(60);
      Index distinct = 0;
      for (Index k = 0; k < draws.cols(); ++k) {
        const Eigen::ArrayXd gaps = (draws.leftCols(k).colwise() - draws.col(k)).colwise().norm();
        distinct += (gaps > spread / 20).all() ? 1 : 0;
      }
      CHECK(distinct == 3);
    }
  });
}

TEST_CASE("many members spread about as the posterior does, with much data or little") {
  for_each_seed(1, [](Rng& rng) {
    for (const Index size : {1, 400}) {
      CAPTURE(size);
      const LinearPotential potential = linear_problem(size, Vector{{1, 30, 1e-4}});
      const Matrix members =
          draw(potential, Ensemble({.members = 1000}), 400, 0.01, Init::cold, rng()).values;
      const Matrix exact = draw(potential, AutoSampler(), 2000, 0.01, Init::cold, rng()).values;
      for (Index j = size == 1 ? 2 : 0; j < 3; ++j) {
        const double deviation = std::sqrt(variance(exact.row(j)));
        CHECK_NEAR(members.row(j).mean(), exact.row(j).mean(), 0.3 * deviation);
        CHECK_NEAR(std::sqrt(variance(members.row(j))) / deviation, 1, 0.25);
      }
    }
  });
}

TEST_CASE("without the bootstrap, members agree wherever the data decides") {
  for_each_seed(1, [](Rng& rng) {
    const LinearPotential potential = linear_problem(400, Vector::Ones(1));
    const auto spread = [&](bool bootstrap) {
      return std::sqrt(
          variance(draw(potential, Ensemble({.bootstrap = bootstrap}), 50, 0.01, Init::cold, rng())
                       .values.row(0)));
    };
    CHECK(spread(false) < spread(true) / 10);
  });
}
