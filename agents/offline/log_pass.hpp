#pragma once

// One pass of a policy over a log: the order of its rows, its play, and the estimates from it.

#include <span>

#include <lapsrl/agents/offline.hpp>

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

Index training_rows(const DecisionLog& log, const OfflineOptions& options);

/// Throws InputError if the actions of these rows were plainly not chosen uniformly among the
/// eligible ones.
void check_uniform(const DecisionLog& log, std::span<const Index> rows);

/// What is being evaluated.
struct Contestant {
  /// Overwrites `probabilities` with one for each arm of the offer.
  std::function<void(Index row, const Observation& context, const Offer& offer,
                     Vector& probabilities)>
      choose;
  /// Empty for a policy that never changes.
  std::function<void(Index row, const Step& step)> learn{};
};

/// What the scored rows leave.
struct Pass {
  Eigen::ArrayXd rewards{};
  Eigen::ArrayXd weights{};
  Eigen::ArrayXd doubly_robust{};  ///< Each row's term.
  std::vector<double> replayed{};  ///< The rewards of the kept rows.
  Index matches_under_floor = 0;
  /// For each arm, how often the policy chose it less the weight of its matches. Near 0 by right.
  std::vector<double> uncovered{};
};

/// `rows` are all of the log's, in the order in which they are played.
Pass play_log(const Contestant& contestant, const DecisionLog& log, std::span<const Index> rows,
              const OfflineOptions& options);

/// Every estimate and count of a pass, with no warnings yet. `binary` is whether rewards can only
/// be 0 or 1.
OfflineResult estimates_of(const Pass& pass, bool binary);

}  // namespace lapsrl::detail
