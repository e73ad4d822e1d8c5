#pragma once

// Small interfaces that an Agent may also derive from. Their callers do without them.

#include <lapsrl/core/arm_rewards.hpp>
#include <lapsrl/core/offer.hpp>
#include <lapsrl/models/posterior_draws.hpp>
#include <lapsrl/planners/policy.hpp>

namespace lapsrl {

/// For deployment, and for experiments that score what an agent has learned.
class HasPolicy {
 public:
  virtual ~HasPolicy() = default;

  /// What it would do from now on if it stopped exploring. Between episodes, this changes nothing
  /// that it does later, but see Model::estimated_world(). Throws InputError before any data.
  virtual Policy policy() = 0;
};

/// For those who ask what an agent believes.
class HasPosterior {
 public:
  virtual ~HasPosterior() = default;

  virtual const Model& model() const = 0;
  /// Draws from the model's posterior, apart from the agent's own. See draw_posterior().
  virtual PosteriorDraws posterior(Index draws) const = 0;
};

/// For learn() on a VectorEnvironment, whose episodes are played side by side, each in its lane.
class PlaysInLanes {
 public:
  virtual ~PlaysInLanes() = default;

  /// The next calls of begin_episode() and act() are for this lane. It is 0 at first.
  virtual void switch_lane(Index lane) = 0;
};

/// For a LiveAgent, whose rewards come in batches and grow old, and whose arms come and go.
class LearnsLive {
 public:
  virtual ~LearnsLive() = default;

  /// Throws the InputError with which observe() would refuse this reward, so that a batch can be
  /// checked before any of it is learned.
  virtual void check_reward(double /*reward*/) const {}
  /// Throws InputError for a batch that, once learned, would leave the agent unable to decide.
  virtual void check_rewards(const ArmRewards& /*batch*/) const {}
  /// Throws InputError for a log of which observe() would refuse a part.
  virtual void check_log(const Transitions& /*log*/) const {}
  /// Does now the work that much new data would leave to the next decisions.
  virtual void catch_up() {}

  virtual bool can_forget() const { return false; }
  /// Takes back the oldest observe() that still counts, and is given its arguments again.
  virtual void forget(const Observation& /*observation*/, const Action& /*action*/,
                      const Step& /*step*/) {
    throw InputError("this agent cannot forget data");
  }

  /// Without this, a LiveAgent corrects a reward by building the agent anew.
  virtual bool can_revise() const { return false; }
  /// Gives another reward to one of the observe() calls that still count, numbered from the oldest.
  virtual void revise(Index /*position*/, double /*reward*/) {
    throw InputError("this agent cannot revise a reward");
  }

  /// Adds an arm after the others, between episodes.
  virtual void add_arm() { throw InputError("this agent cannot add an arm"); }
};

/// For evaluate_offline(), which then scores the agent on every row of a log, and not only where
/// its choice is the logged one.
class StatesProbabilities {
 public:
  virtual ~StatesProbabilities() = default;

  /// Plays an episode as choose_among() does, and returns the probability of each arm of the offer.
  virtual Vector probabilities(const Observation& context, const Offer& offer) = 0;
  /// False if observe() does nothing.
  virtual bool learns() const { return true; }
  /// Whether it is known to have been trained on the log of this DecisionLog::fingerprint().
  virtual bool has_learned(std::uint64_t /*log*/) const { return false; }
};

/// For the runner, which then refuses an experiment before it starts, and not in its last episode.
class MayRefuse {
 public:
  virtual ~MayRefuse() = default;

  /// Whether begin_episode() may refuse to draw, under its options.
  virtual bool may_refuse() const = 0;
  /// Throws the InputError with which `episode` would be refused on the data so far.
  virtual void check_episode(Index episode) const = 0;
};

}  // namespace lapsrl
