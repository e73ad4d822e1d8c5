#pragma once

// The order in which a log's rows are played.

#include <cstdint>
#include <string>
#include <vector>

#include <lapsrl/core/decision_log.hpp>

namespace lapsrl::detail {

struct RowOrder {
  std::vector<Index> rows{};
  /// What the log is sorted by, such as "action and reward". Empty if `rows` are in its own order.
  std::string sorted_by{};
};

/// The log's own order, or a random one if it is sorted by action, reward or propensity. There a
/// row's place gives its outcome away, so whatever learns from earlier rows would be scored
/// wrongly.
RowOrder playing_order(const DecisionLog& log, std::uint64_t seed);

}  // namespace lapsrl::detail
