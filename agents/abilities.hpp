#pragma once

// Small interfaces that an Agent may also derive from. Each has one caller, which does without it.

#include <lapsrl/core/arm_rewards.hpp>
#include <lapsrl/core/offer.hpp>

namespace lapsrl {

/// For a LiveAgent, whose rewards come in batches and grow old, and whose arms come and go.
class LearnsLive {
 public:
  virtual ~LearnsLive() = default;

  /// Throws the InputError with which observe() would refuse this reward, so that a batch can be
  /// checked before any of it is learned.
  virtual void check_reward(double /*reward*/) const {}
  /// Throws InputError for a batch that, once learned, would leave the agent unable to decide.
  virtual void check_rewards(const ArmRewards& /*batch*/) const {}
  /// Does now the work that much new data would leave to the next decisions.
  virtual void catch_up() {}

  virtual bool can_forget() const { return false; }
  /// Takes back the oldest observe() that still counts, and is given its arguments again.
  virtual void forget(const Observation& /*observation*/, const Action& /*action*/,
                      const Step& /*step*/) {
    throw InputError("this agent cannot forget data");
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
