#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <lapsrl/core/random.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/targets.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

double chance_above(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

/// Counts `total` draws in bins 1/16 wide, which tell a fault in one layer of the ziggurat.
/// Tests the body by chi-square, and each tail's count from 3 to 5.5 deviations on its own.
template <class Real>
void check_distribution(Index total) {
  constexpr int side = 8 * 16;
  constexpr int body = 4 * 16;
  std::array<double, 2 * side> counts{};
  std::vector<Real> draws(4000);
  Rng rng(1);
  for (Index done = 0; done < total; done += std::ssize(draws)) {
    rng.fill_normal(draws);
    for (const Real draw : draws) ++counts.at(static_cast<std::size_t>(16.0 * draw + side));
  }
  const auto size = static_cast<double>(total);
  double chi_square = 0;
  for (int bin = -body; bin < body; ++bin) {
    const double expected = size * (chance_above(bin / 16.0) - chance_above((bin + 1) / 16.0));
    chi_square += std::pow(counts[side + bin] - expected, 2) / expected;
  }
  CHECK_NEAR(chi_square, 2 * body, 4 * std::sqrt(4.0 * body));

  double above = 0;
  double below = 0;
  for (int bin = side - 1; bin >= 3 * 16; --bin) {
    above += counts[side + bin];
    below += counts[side - 1 - bin];
    if (bin % 8 != 0 || bin > 5.5 * 16) continue;
    const double expected = size * chance_above(bin / 16.0);
    INFO("beyond ", bin / 16.0);
    // The 1 allows for the skew of a small Poisson count.
    CHECK_NEAR(above, expected, 4 * std::sqrt(expected) + 1);
    CHECK_NEAR(below, expected, 4 * std::sqrt(expected) + 1);
  }
}

/// At each lag, neither the draws nor their squares are correlated.
template <class Real>
void check_independence() {
  constexpr Index count = 200'000;
  std::vector<Real> draws(count + 300);
  Rng(2).fill_normal(draws);
  for (const Index lag : {1, 2, 8, 16, 32, 256}) {
    double products = 0;
    double squares = 0;
    for (Index i = 0; i < count; ++i) {
      const double a = draws[i];
      const double b = draws[i + lag];
      products += a * b;
      squares += (a * a - 1) * (b * b - 1) / 2;
    }
    CAPTURE(lag);
    CHECK_NEAR(products, 0, 4 * std::sqrt(count));
    CHECK_NEAR(squares, 0, 4 * std::sqrt(count));
  }
}

}  // namespace

TEST_CASE("normal draws follow the distribution, out to its tails") {
  check_distribution<double>(100'000'000);
  check_independence<double>();
}

TEST_CASE("so do draws in single precision, on every instruction set") {
  check_distribution<float>(100'000'000);
  on_every_target([] {
    check_distribution<float>(4'000'000);
    check_independence<float>();
  });
}

TEST_CASE("filling in double precision gives the same as single draws") {
  std::vector<double> draws(5000);
  Rng(3).fill_normal(draws);
  Rng rng(3);
  CHECK(std::ranges::all_of(draws, [&](double draw) { return draw == rng.normal(); }));
}
