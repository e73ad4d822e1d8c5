#pragma once

// What an agent would have earned, estimated from a log of another policy's decisions.
// docs/offline.md gives the assumptions, and says when to trust the intervals.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/estimate.hpp>

namespace lapsrl {

class LiveAgent;

struct OfflineOptions {
  /// Of replay's choice of rows. Under one seed, all agents meet the same random numbers.
  std::uint64_t seed = 0;
  bool learn = true;
  double train_share = 0;
  std::optional<double> propensity_floor{};
  /// Called before each row. It may throw, which ends the evaluation.
  std::function<void()> poll{};

  void fields(auto& field) {
    field("seed", seed, "The seed from which every random stream is derived.");
    field("learn", learn,
          "Whether the agent learns from the rows that replay keeps, or is held fixed.");
    field(
        "train_share", train_share, probability,
        "The fraction of the log, from its start, that is used for training and not for scoring.");
    field("propensity_floor", propensity_floor, Range{positive.low, 1},
          "Replay keeps a match with probability floor / propensity. Default: the least "
          "propensity; a higher floor keeps more rows, but biases replay.");
  }
};

/// All rewards are means per decision, with 95% intervals.
///
/// The four estimates are of one value: the agent's expected reward in a scored row, as the agent
/// was on reaching that row, averaged over those rows. For a fixed agent that is its policy's
/// value. For one that learns, it is the value along this one course of learning, which is
/// `replayed` decisions long; the intervals leave out how another course would differ.
struct OfflineResult {
  /// The rows that were scored.
  Index rows = 0;
  /// Those with a positive weight, which is the agent's probability of the logged action over the
  /// propensity; see StatesProbabilities.
  Index matches = 0;
  /// The matches that rejection sampling kept.
  Index replayed = 0;
  /// (sum of weights)^2 / (sum of squared weights): how many equal rows the matches are worth.
  double effective_sample_size = 0;
  /// Near 1 if the propensities are right, and the log covers what the agent does.
  double mean_weight = 0;

  /// The logging policy's own reward in the scored rows.
  Estimate logged{};
  /// The mean reward of the kept rows (Li et al., 2011). Absent if there is none.
  std::optional<Estimate> replay{};
  /// Inverse propensity weighting: the sum of weighted rewards over the number of rows. This and
  /// the next two are absent without a match.
  std::optional<Estimate> ipw{};
  /// The same sum over that of the weights. It has a small bias, and mostly less noise.
  std::optional<Estimate> self_normalized{};
  /// `self_normalized` minus `logged`, with an interval that allows for their shared rows.
  std::optional<Estimate> advantage{};

  /// Why the estimates may not be trusted.
  std::vector<std::string> warnings{};

  /// What a regression predicts for the agent's choices, plus the weighted errors of its
  /// predictions for the logged ones (Dudík, Langford and Li, 2011). Each row is predicted from
  /// earlier ones alone, so it is as unbiased as `ipw`. Absent without a match.
  std::optional<Estimate> doubly_robust{};
};

/// Throws the InputError with which evaluate_offline() would refuse these: for a faulty log, no row
/// to score, or a log without propensities whose arms were plainly not chosen uniformly.
void check_offline(const DecisionLog& log, const OfflineOptions& options = {});

/// Plays each row of `log` as an episode of `agent`, which must be built for log.problem.spec().
/// The agent keeps what it learns. A log without propensities is taken to be uniformly random.
/// One that is sorted by action, reward or propensity is played in a random order, with a warning.
OfflineResult evaluate_offline(Agent& agent, const DecisionLog& log,
                               const OfflineOptions& options = {});

/// The same for a copy of a live agent, which starts from what that has learned. The estimates are
/// too high if it has learned from this log, and draw a warning.
OfflineResult evaluate_offline(const LiveAgent& trained, const DecisionLog& log,
                               const OfflineOptions& options = {});

/// The same for `log.policies[policy]`.
OfflineResult evaluate_policy(const DecisionLog& log, Index policy,
                              const OfflineOptions& options = {});

}  // namespace lapsrl
