#pragma once

// The rewards that the loader holds a model's prior against.

#include <vector>

#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/ground_truth.hpp>
#include <lapsrl/models/scales/reward_reach.hpp>

namespace lapsrl::detail {

/// None where they are no bandit's or table's. Where each run draws its own, only their median
/// counts.
std::vector<KnownRewards> known_rewards(const GroundTruth& truth, const EnvSpec& spec,
                                        const Observation& start);
/// The log's mean reward in its mean context, and its first rows. None for rewards of 0 or 1.
std::vector<KnownRewards> known_rewards(const DecisionLog& log);

}  // namespace lapsrl::detail
