#pragma once

// Warnings about a prior that does not fit the rewards. They are for the user's eyes: no agent
// learns anything of the truth from them.

#include <optional>
#include <string>

#include <lapsrl/core/ground_truth.hpp>
#include <lapsrl/data/decision_log.hpp>
#include <lapsrl/models/model.hpp>

namespace lapsrl::detail {

/// What is known of the mean rewards that agents will meet.
struct KnownRewards {
  Observation context;
  /// The best of them in that context, and the largest in size.
  double best;
  double largest;
};

/// Empty where each run draws its rewards from a prior, or they are no bandit's or table's.
std::optional<KnownRewards> known_rewards(const GroundTruth& truth, const EnvSpec& spec,
                                          const Observation& start);
/// The mean reward of the log, in its mean context. Empty for rewards of 0 or 1.
std::optional<KnownRewards> known_rewards(const DecisionLog& log);

/// Empty if the rewards are within the reach of the model's prior, or it does not state that.
std::string doubt_prior(const Model& model, const KnownRewards& rewards);

}  // namespace lapsrl::detail
