#pragma once

// One pass of a policy over a log, from which the offline estimates are made.

#include <span>

#include <lapsrl/agents/offline.hpp>

namespace lapsrl::detail {

Index training_rows(const DecisionLog& log, const OfflineOptions& options);

/// Throws InputError if the actions from row `first` on were plainly not chosen uniformly among the
/// eligible ones.
void check_uniform(const DecisionLog& log, Index first);

/// What is being evaluated.
struct Contestant {
  /// Overwrites `chances` with one for each arm of the offer.
  std::function<void(Index row, const Observation& context, const Offer& offer, Vector& chances)>
      choose;
  std::function<void(Index row, const Step& step)> learn;
};

/// What the scored rows leave.
struct Pass {
  std::span<const double> rewards{};
  std::vector<double> weights{};
  RunningMean replayed{};
  RunningMean doubly_robust{};
  Index matches_under_floor = 0;
  /// For each arm, how often the policy chose it less the weight of its matches. Near 0 by right.
  std::vector<double> uncovered{};
};

Pass play_log(const Contestant& contestant, const DecisionLog& log, const OfflineOptions& options);

}  // namespace lapsrl::detail
