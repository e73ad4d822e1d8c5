#pragma once

// Warnings about a prior that does not fit the rewards. They are for the user's eyes: no agent
// learns anything of the truth from them.

#include <span>
#include <string>
#include <vector>

#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/ground_truth.hpp>
#include <lapsrl/models/model.hpp>

namespace lapsrl::detail {

/// What is known of the mean rewards that agents will meet.
struct KnownRewards {
  Observation context;
  /// In that context: the best of them, the next below that, and their range.
  double best;
  double second;
  double range;
};

/// None where they are no bandit's or table's. Where each run draws its own, only their median
/// counts.
std::vector<KnownRewards> known_rewards(const GroundTruth& truth, const EnvSpec& spec,
                                        const Observation& start);
/// The log's mean reward in its mean context, and its first rows. None for rewards of 0 or 1.
std::vector<KnownRewards> known_rewards(const DecisionLog& log);

/// Empty if the rewards are within the reach of the model's prior, or it does not state that.
std::string doubt_prior(const Model& model, std::span<const KnownRewards> rewards);

}  // namespace lapsrl::detail
