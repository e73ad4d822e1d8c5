#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

class Archive;

namespace detail {
/// How often a draw that diverges is run again with a smaller step, before that is an error.
inline constexpr Index divergence_retries = 4;
}  // namespace detail

/// What a warning must know of a built-in sampler to advise only what is not yet done.
struct SamplerSetup {
  /// Whether it is `auto`, and whether its schedule is adaptive. Empty where that is not known.
  std::optional<bool> automatic{};
  std::optional<bool> adaptive{};

  /// What to try when draws are slow to forget or fall short of the tolerance.
  std::string remedy_for_slow_mixing() const;
};

/// A sign of trouble in some draws.
struct Finding {
  /// All but the last are named after the count in SamplerReport that shows them.
  enum class Kind {
    divergences,
    over_budget,
    unmixed,
    divergent_trajectories,
    correlated,
    low_acceptance
  };

  Kind kind{};
  std::string text{};  ///< What happened, and what to try.
};

/// The cost and health of a draw. Every field is a count, so reports add up over blocks, episodes
/// and runs.
struct SamplerReport {
  /// Draws of one block that ran a chain. Draws straight from the prior are not counted.
  /// PosteriorSampler sets it, so a sampler need not.
  Index draws = 0;
  /// Updates of the chain, with those spent on tuning.
  Index steps = 0;
  /// Calls for a gradient, over a batch or all the data, with those spent on tuning.
  Index gradient_evals = 0;
  /// Single observations' gradients in those calls: the paper's gradient complexity. A call
  /// answered from sufficient statistics counts as one.
  Index observation_gradients = 0;
  /// Metropolis proposals, and how many were accepted.
  Index proposals = 0;
  Index accepted = 0;
  /// Chains that blew up. The adaptive schedule runs them again with a smaller step.
  Index divergences = 0;
  /// Draws whose step budget was too small for the tolerance.
  Index over_budget = 0;
  /// Draws from a posterior with several modes that the chain was not seen to move between.
  Index unmixed = 0;
  /// Draws in which a trajectory met a place too steep for its smallest step.
  Index divergent_trajectories = 0;
  /// Times that successive draws proved more correlated than the tolerance allows. Each doubles the
  /// steps of later draws.
  Index correlated = 0;

  SamplerReport& operator+=(const SamplerReport& other) {
    draws += other.draws;
    steps += other.steps;
    gradient_evals += other.gradient_evals;
    observation_gradients += other.observation_gradients;
    proposals += other.proposals;
    accepted += other.accepted;
    divergences += other.divergences;
    over_budget += other.over_budget;
    unmixed += other.unmixed;
    divergent_trajectories += other.divergent_trajectories;
    correlated += other.correlated;
    return *this;
  }

  /// Empty if the draws look healthy.
  std::vector<Finding> findings(const SamplerSetup& sampler = {}) const;
  /// The findings' texts.
  std::vector<std::string> warnings(const SamplerSetup& sampler = {}) const;

  void persist(Archive& archive);

  friend bool operator==(const SamplerReport&, const SamplerReport&) = default;
};

}  // namespace lapsrl
