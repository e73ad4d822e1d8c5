#pragma once

#include <lapsrl/agents/bandits/arm_beliefs.hpp>
#include <lapsrl/agents/bandits/shared_scores.hpp>
#include <lapsrl/agents/live/learner.hpp>

namespace lapsrl::detail {

/// Tells what a learner believes, and leaves its agent as it is: whatever would change that is done
/// on a twin.
class BeliefReader {
 public:
  /// `learner` must outlast it.
  explicit BeliefReader(const Learner& learner) : learner_(learner) {}

  /// Each throws InputError unless the agent has a model.
  std::vector<ArmBelief> read(const Observation& context, const Offer& offer);
  PosteriorDraws posterior(Index draws);

 private:
  /// Drops what is out of date.
  void refresh();
  /// The agent, or its twin if it lacks a correction.
  const HasPosterior& subject();
  const HasPosterior& twin();
  /// Returns false if the model has no closed form or Gaussian approximation.
  bool read_marginals(const Observation& context, const Offer& offer, std::vector<ArmBelief>& arms);
  void read_draws(const Observation& context, const Offer& offer, std::vector<ArmBelief>& arms);

  const Learner& learner_;
  Index life_ = -1;
  Index revision_ = -1;
  std::optional<Owned<Agent>> twin_;
  Matrix draws_;              ///< Of the twin's parameters, with a row for each.
  BlockGaussians gaussians_;  ///< For a model that keeps none.
  ArmBeliefs marginals_{ArmBeliefs::Common::kept};
  SharedScores shared_;
};

}  // namespace lapsrl::detail
