#pragma once

#include <lapsrl/core/point.hpp>
#include <lapsrl/core/prediction_report.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

class Archive;

/// Anything that acts and learns. In each episode, call begin_episode() after the environment's
/// reset, then act() and observe() in turn.
class Agent {
 public:
  virtual ~Agent() = default;

  virtual void begin_episode() {}
  virtual Action act(const Observation& observation) = 0;
  virtual void observe(const Observation& /*observation*/, const Action& /*action*/,
                       const Step& /*step*/) {}

  /// The cost and health of all its posterior draws so far.
  virtual SamplerReport sampler_report() const { return {}; }
  /// How well the worlds that it planned in foretold its transitions so far.
  virtual PredictionReport prediction_report() const { return {}; }

  /// Whether begin_episode() may refuse to draw, as check_episode() then tells in advance.
  virtual bool may_refuse() const { return false; }
  /// Throws the InputError with which `episode` would be refused on the data so far.
  virtual void check_episode(Index /*episode*/) const {}

  // What a LiveAgent asks of a bandit's agent.

  /// The chance that an episode like this one opens with `action`, which act() has just given for
  /// `observation`. Where that has no closed form, it is estimated from this choice and `draws`
  /// more, so it is never 0. The episode must end after this call. The default plays new episodes.
  virtual double propensity(const Observation& observation, const Action& action, Index draws);

  /// Throws the InputError with which observe() would refuse this reward, so that a batch can be
  /// checked before any of it is learned.
  virtual void check_reward(double /*reward*/) const {}

  /// Adds an arm after the others, between episodes. The default throws InputError.
  virtual void add_arm();

  virtual bool can_forget() const { return false; }
  /// Takes back the oldest observe() that still counts, and is given its arguments again. The
  /// default throws InputError.
  virtual void forget(const Observation& observation, const Action& action, const Step& step);

  /// Saves its state, or loads it into a newly constructed agent; see core/archive.hpp. It should
  /// begin with `archive.same("agent", its name)`. Callers use save_agent() and load_agent(), as an
  /// agent whose load has failed must be discarded. The default throws InputError.
  virtual void persist(Archive& archive);
};

}  // namespace lapsrl
