#pragma once

#include <vector>

#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/math.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

namespace lapsrl::testing {

inline BanditProblem three_coins() { return {.arms = {"a", "b", "c"}, .binary_rewards = true}; }

/// A problem for each default model. All take the contexts of mixed_context().
inline std::vector<BanditProblem> default_model_problems() {
  // Two texts make the features collinear.
  const FeatureEncoding dense{{.name = "x"},
                              {.name = "day", .categories = {"0", "1"}},
                              {.name = "user", .categories = {"0", "1", "2", "3", "4"}}};
  const FeatureEncoding hashed{{.name = "x"}, {.name = "user", .buckets = 1000}};
  std::vector<BanditProblem> all;
  for (const FeatureEncoding& encoding : {FeatureEncoding(), dense, hashed}) {
    for (const bool binary : {true, false})
      all.push_back({.arms = {"a", "b", "c"}, .encoding = encoding, .binary_rewards = binary});
  }
  return all;
}

inline Record mixed_context(int k) { return {{"x", std::sin(k)}, {"day", k % 2}, {"user", k % 5}}; }

/// Their means and intervals differ by no more than this share of an interval.
inline void check_alike(const std::vector<ArmBelief>& found, const std::vector<ArmBelief>& expected,
                        double share) {
  REQUIRE_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    const double tolerance = share * (expected[k].high - expected[k].low);
    CHECK_EQ(found[k].arm, expected[k].arm);
    CHECK_NEAR(found[k].mean, expected[k].mean, tolerance);
    CHECK_NEAR(found[k].low, expected[k].low, tolerance);
    CHECK_NEAR(found[k].high, expected[k].high, tolerance);
  }
}

/// Calls `check(options)` without a store, and then with a new one.
void with_each_ledger(auto check) {
  const ScratchFolder folder;
  for (const bool has_store : {false, true}) {
    INFO("with a store: ", has_store);
    LiveAgentOptions options;
    if (has_store) options.store = folder.path() / "store.db";
    check(options);
  }
}

}  // namespace lapsrl::testing
