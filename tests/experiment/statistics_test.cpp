#include <array>
#include <vector>

#include <lapsrl/core/random.hpp>
#include <lapsrl/experiment/statistics.hpp>

#include "tests/support/checks.hpp"

namespace lapsrl {
namespace {

std::vector<double> sample(int size, auto draw) {
  std::vector<double> values(size);
  for (double& value : values) value = draw();
  return values;
}

/// Four standard errors of the share of `trials` 95% intervals that cover.
double coverage_tolerance(int trials) { return 4 * std::sqrt(0.95 * 0.05 / trials); }

TEST_CASE("five values give Student's interval, and one gives none") {
  const Summary five = summarize(std::array{0.0, 10.0, 20.0, 30.0, 40.0});
  CHECK_NEAR(five.mean.interval->high, 20 + 2.7764451052 * std::sqrt(50.0), 1e-8);
  CHECK_EQ(five.median.value, 20);
  const Summary one = summarize(std::array{3.0});
  CHECK_EQ(one.interquartile_mean.value, 3);
  CHECK_FALSE((one.mean.interval || one.mean_bootstrap || one.median.interval));
  CHECK_EQ(summarize(std::vector(9, 0.1)).mean_bootstrap->low, 0.1);
  CHECK(summarize(std::array{1e200, 3e200}).mean.interval);
}

TEST_CASE("values that cancel have a mean of exactly 0, in any unit") {
  for (const double unit : {1.0, 0.1, 1e-30, 1e30}) {
    std::vector<double> values{7, -3, 11, 2, -13, 5, -9};
    for (double& value : values) value *= unit;
    CHECK_EQ(summarize(values).mean.value, 0);
    CHECK_EQ(paired_test(values).difference.value, 0);
    values[0] += 7e-9 * unit;
    CHECK_NEAR(summarize(values).mean.value / unit, 1e-9, 1e-14);
  }
}

TEST_CASE("the middle of the values ignores their ends") {
  const Summary six = summarize(std::array{1e9, 2.0, 4.0, 8.0, 16.0, -1e9});
  CHECK_EQ(six.median.value, 6);
  CHECK_NEAR(six.interquartile_mean.value, (0.5 * 2 + 4 + 8 + 0.5 * 16) / 3, 1e-12);
}

TEST_CASE("intervals cover 95% of the time, on normal and on skewed values") {
  constexpr int trials = 1000;
  Rng rng(1);
  const auto check_coverage = [&](auto draw, std::array<double, 3> truth, bool t_holds) {
    std::array<double, 4> covered{};
    for (int trial = 0; trial < trials; ++trial) {
      const Summary summary = summarize(sample(20, draw), trial);
      covered[0] += summary.mean.interval->contains(truth[0]);
      covered[1] += summary.mean_bootstrap->contains(truth[0]);
      covered[2] += summary.median.interval->contains(truth[1]);
      covered[3] += summary.interquartile_mean.interval->contains(truth[2]);
    }
    MESSAGE("of 1000: ", covered[0], " ", covered[1], " ", covered[2], " ", covered[3]);
    for (int i = t_holds ? 0 : 1; i < 4; ++i) {
      CHECK_NEAR(covered[i] / trials, 0.95, coverage_tolerance(trials));
    }
  };
  check_coverage([&] { return rng.normal(); }, {0, 0, 0}, true);
  // Student's interval is known to fall short on few skewed values, hence the bootstrap's.
  const double middle_half = 1 + 1.5 * std::log(4.0 / 3) - 0.5 * std::log(4.0);
  check_coverage([&] { return -std::log(rng.uniform()); }, {1, std::log(2.0), middle_half}, false);
}

TEST_CASE("the paired test gives the known result on Student's sleep data") {
  const PairedTest test =
      paired_test(std::array{-1.2, -2.4, -1.3, -1.3, 0.0, -1.0, -1.8, -0.8, -4.6, -1.4});
  CHECK_NEAR(*test.p_value, 0.002833, 1e-6);
  CHECK_NEAR(test.difference.interval->low, -2.4598858, 1e-6);
  CHECK_EQ(test.share_negative.value, 0.95);
}

TEST_CASE("equal differences give no interval, and only the evidence of their signs") {
  CHECK_EQ(*paired_test(std::array{0.0, 0.0}).p_value, 1);
  for (const std::array pair : {std::array{2.0, 2.0}, std::array{0.1 + 0.2, 0.3}}) {
    CHECK_EQ(*paired_test(pair).p_value, 0.5);
    CHECK_FALSE(paired_test(pair).difference.interval);
  }
  CHECK_EQ(*paired_test(std::vector(11, -3.0)).p_value, 1.0 / 1024);
}

TEST_CASE("Holm's adjustment steps down, and keeps the order") {
  CHECK(holm_adjusted(std::array{0.125, 0.03125, 0.15625, 0.75}) ==
        std::vector{0.375, 0.125, 0.375, 0.75});
}

TEST_CASE("the intervals of the chance to win and of the growth exponent cover") {
  constexpr int trials = 2000;
  const std::array times = {10.0, 30.0, 100.0};
  Rng rng(2);
  double wins = 0;
  double exponents = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const PairedTest test = paired_test(sample(100, [&] { return rng.uniform() - 0.7; }));
    wins += test.share_negative.interval->contains(0.7);
    std::vector<double> values;
    for (int run = 0; run < 30; ++run) {
      const double level = rng.uniform(1, 3);
      for (const double t : times) values.push_back(level * std::sqrt(t) * rng.uniform(0.5, 1.5));
    }
    exponents += growth_exponent(times, values)->interval->contains(0.5);
  }
  CHECK_NEAR(wins / trials, 0.95, coverage_tolerance(trials));
  CHECK_NEAR(exponents / trials, 0.95, coverage_tolerance(trials));
  CHECK_FALSE(growth_exponent(times, std::array{0.0, 0.0, 0.0}));
}

}  // namespace
}  // namespace lapsrl
