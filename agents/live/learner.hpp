#pragma once

#include <lapsrl/agents/live/live_arms.hpp>
#include <lapsrl/agents/live/retention.hpp>

namespace lapsrl::detail {

/// The agent inside a LiveAgent, with its arms and what it has been taught. It knows nothing of
/// ids. Contexts here lack the features of a slot.
class Learner {
 public:
  /// `problem` is as the agent sees it.
  Learner(BanditProblem problem, LiveAgent::Recipe recipe, const LiveAgentOptions& options);

  const BanditProblem& problem() const { return arms_.problem(); }
  LiveArms& arms() { return arms_; }
  const LiveAgent::Recipe& recipe() const { return recipe_; }
  const Agent& agent() const { return *agent_; }
  Index learned() const { return retention_.learned(); }
  /// Each changes: whenever the agent is built anew, and whenever its posterior does.
  Index life() const { return life_; }
  Index revision() const { return revision_; }

  /// Throws InputError if the least probability is too high for so many arms.
  void check_floor(Index arms) const;
  /// `draws` is that of Agent::choose_among().
  ArmChoice choose(const Observation& context, Index slot, const Offer& offer,
                   std::optional<Index> draws);
  /// Those of each arm, or ones that are right on average.
  Vector probabilities(const Observation& context, Index slot, const Offer& offer);

  /// Each throws InputError for what learn() would refuse. `whose` begins the message.
  void check_reward(double reward, const std::function<std::string()>& whose) const;
  void check_rewards(const ArmRewards& with_slots) const { live_->check_rewards(with_slots); }
  void learn(const Observation& context, Index slot, Index action, double reward);
  void correct(Index lesson, double reward);
  /// Does now the work that so many new rewards would leave to the next decision, if they are many.
  void catch_up(Index rewards);

  /// Notes that it learns from the log of this fingerprint.
  void note_source(std::uint64_t log);
  bool has_source(std::uint64_t log) const;

  /// Whatever of these throws has changed nothing.
  void change(const ArmChange& change);
  /// Builds the agent anew for longer slates, and teaches it again.
  void widen(Index slots);
  /// Each throws InputError unless an agent can be built for that.
  void check_problem(const BanditProblem& other) const { build(other, seed_); }
  void check_slots(Index slots) const { check_problem(with_slots(slots)); }
  /// Starts over on these arms, for a history of so many lessons. It must be taught those after the
  /// first learned().
  void restart(LiveArms arms, Index lessons);

  /// Gives the agent and its successors a stream of their own.
  void reseed(std::uint64_t seed);
  /// The same, but if the agent has no reseed(), for its successors alone. Returns whether it has.
  bool try_reseed(std::uint64_t seed);

  /// Whether the agent lacks a correction.
  bool is_behind() const { return retention_.has_corrections(); }
  /// A new agent that has been taught the same, with every correction.
  Owned<Agent> twin() const;

  void persist(Archive& archive);

 private:
  BanditProblem with_slots(Index slots) const;
  Owned<Agent> build(const BanditProblem& problem, std::uint64_t seed) const;
  void reseed_own(std::uint64_t seed);
  void adopt(Owned<Agent> agent, Retention retention);

  LiveAgentOptions options_;
  LiveAgent::Recipe recipe_;
  LiveArms arms_;
  std::uint64_t seed_;
  Rng rng_;  ///< For the least probability.
  Owned<Agent> agent_;
  LearnsLive* live_;
  Retention retention_;
  std::vector<Index> sources_;
  Index life_ = 0;
  Index revision_ = 0;
};

}  // namespace lapsrl::detail
