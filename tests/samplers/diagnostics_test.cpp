#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/samplers/diagnostics.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

TEST_CASE("R-hat and the effective sample sizes equal ArviZ's") {
  const Dataset chains =
      read_dataset({.path = source_path("tests/data/chains.csv"), .target = "heavy_3"});
  Matrix all(chains.rows(), 16);
  all << chains.features(), chains.numeric_target();
  const Dataset expected =
      read_dataset({.path = source_path("tests/data/chain_diagnostics.csv"), .target = "set"});
  REQUIRE(expected.rows() == 4);
  for (Index set = 0; set < 4; ++set) {
    CAPTURE(set);
    const auto [rhat, bulk, tail] = diagnose(all.middleCols(4 * set, 4));
    CHECK_NEAR(rhat.value() / expected.features()(set, 0), 1, 1e-8);
    CHECK_NEAR(bulk.value() / expected.features()(set, 1), 1, 1e-8);
    CHECK_NEAR(tail.value() / expected.features()(set, 2), 1, 1e-8);
  }
}

TEST_CASE("one chain of independent draws has R-hat near 1") {
  Matrix draws(2001, 1);
  Rng(1).fill_normal(draws);
  CHECK_NEAR(diagnose(draws).rhat.value(), 1, 0.01);
  CHECK_NEAR(diagnose(draws).ess_bulk.value(), 2000, 400);
}

TEST_CASE("a constant or very short chain has no diagnostics") {
  for (const Matrix& draws :
       {Matrix(Matrix::Constant(100, 4, 0.1)), Matrix(Matrix::Identity(3, 4))}) {
    const auto [rhat, bulk, tail] = diagnose(draws);
    CHECK_FALSE((rhat || bulk || tail));
  }
  CHECK_FAILS(diagnose(Matrix::Constant(10, 1, std::nan(""))), "NaN");
}
