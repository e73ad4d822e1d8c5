#include <array>
#include <cmath>
#include <set>

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/core/random.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

TEST_CASE("seeds that agree in 32 bits give different, non-constant streams") {
  std::set<std::uint64_t> seen;
  for (const std::uint64_t seed : {0ULL, 1ULL, 1ULL << 32, (1ULL << 32) + 1}) {
    Rng rng(seed);
    for (int i = 0; i < 100; ++i) seen.insert(rng());
  }
  CHECK(seen.size() == 400);
}

TEST_CASE("derived seeds differ in seed, run and purpose") {
  std::set<std::uint64_t> seen;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    for (std::uint64_t run = 0; run < 50; ++run) {
      for (const char* purpose : {"", "ab", "ba"}) seen.insert(derive_seed(seed, run, purpose));
    }
  }
  CHECK(seen.size() == 50 * 50 * 3);
}

TEST_CASE("the logarithm of a gamma draw has the right mean at any shape") {
  constexpr int count = 40'000;
  Rng rng(1);
  for (const double shape : {0.001, 0.3, 1.0, 7.5, 1e6}) {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += rng.log_gamma(shape);
    CAPTURE(shape);
    CHECK_NEAR(sum / count, boost::math::digamma(shape),
               4 * std::sqrt(boost::math::trigamma(shape) / count));
  }
}

TEST_CASE("a gamma draw has the right chance of being tiny, on both sides of underflow") {
  constexpr int count = 40'000;
  constexpr double shape = 0.001;
  for (const double log_bound : {-100.0, -690.0, -700.0, -3000.0}) {
    Rng rng(6);
    int below = 0;
    for (int i = 0; i < count; ++i) below += rng.log_gamma(shape) < log_bound;
    const double chance = std::exp(shape * log_bound) / std::tgamma(1 + shape);
    CHECK_NEAR(below, chance * count, 4 * std::sqrt(chance * (1 - chance) * count));
  }
}

TEST_CASE("Beta and Dirichlet draws at concentration 0.001 are finite and have the right mean") {
  constexpr int count = 10'000;
  Rng rng(2);
  const Beta beta({0.001, 0.003});
  const std::array concentrations = {0.001, 0.001, 0.002};
  std::array<double, 3> shares{};
  double beta_sum = 0;
  double share_sum = 0;
  for (int i = 0; i < count; ++i) {
    beta_sum += beta.draw(rng);
    rng.dirichlet(concentrations, shares);
    share_sum += shares[0];
  }
  const double error = std::sqrt(0.25 * 0.75 / count);
  CHECK_NEAR(beta_sum / count, 0.25, 4 * error);
  CHECK_NEAR(share_sum / count, 0.25, 4 * error);
}

TEST_CASE("a categorical draw follows its weights and never takes a weight of 0") {
  constexpr int count = 20'000;
  Rng rng(3);
  std::array<int, 4> hits{};
  for (int i = 0; i < count; ++i) ++hits[rng.categorical(std::array{0.0, 3.0, 1.0, 0.0})];
  CHECK(hits[0] + hits[3] == 0);
  CHECK_NEAR(hits[1], 0.75 * count, 4 * std::sqrt(0.75 * 0.25 * count));
}

TEST_CASE("a stream goes on from its state, whatever was drawn before") {
  Rng rng(4);
  std::array<float, 70> noise{};
  rng.normal();
  rng.fill_normal(noise);
  Rng restored = Rng::from_state(rng.state());
  CHECK(restored.normal() == rng.normal());
  CHECK(restored == rng);
  // By hand, from the definition of xoshiro256++: (1 + 4) 2^23 + 1.
  CHECK(Rng::from_state({1, 2, 3, 4})() == 41'943'041);
  CHECK_FAILS(Rng::from_state({}), "all zeros");
}

TEST_CASE("an index is uniform, even where a plain product would favour some") {
  constexpr int count = 30'000;
  constexpr Index range = Index{3} << 61;  // Without rejection, residue 2 has a share of 1/4.
  Rng rng(5);
  std::array<int, 3> residues{};
  int low = 0;
  for (int i = 0; i < count; ++i) {
    const Index index = rng.index(range);
    ++residues[index % 3];
    low += index < range / 3;
  }
  const double error = std::sqrt(count * 2.0 / 9);
  for (const int hits : residues) CHECK_NEAR(hits, count / 3.0, 4 * error);
  CHECK_NEAR(low, count / 3.0, 4 * error);
  CHECK(rng.index(1) == 0);
}
