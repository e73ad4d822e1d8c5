#pragma once

#include <optional>

#include <lapsrl/core/arm_rewards.hpp>
#include <lapsrl/core/offer.hpp>
#include <lapsrl/core/prediction_report.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

class Archive;

/// What an agent makes of an Offer.
struct ArmChoice {
  Index position = 0;                  ///< In the offer.
  std::optional<double> propensity{};  ///< The chance that it had, if that was asked for.
};

/// Any arm of the offer, and the one whose value is highest, with ties broken at random.
ArmChoice choose_uniformly(const Offer& offer, bool propensity, Rng& rng);
ArmChoice choose_highest(const Vector& values, bool propensity, Rng& rng);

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

  /// Where a chance has no closed form, it is estimated from this many choices by default.
  static constexpr Index usual_propensity_draws = 100;

  /// Plays a whole episode, in place of begin_episode() and act(). With `draws` it also gives the
  /// propensity, where 0 asks for a closed form if there is one. Throws InputError, and changes
  /// nothing, for an offer that it cannot take. The default takes only a complete one without
  /// features.
  virtual ArmChoice choose_among(const Observation& context, const Offer& offer,
                                 std::optional<Index> draws);

  /// Plays a whole episode as choose_among() does, and overwrites `probabilities` with that of each
  /// arm of the offer. Offline evaluation then learns from every row. The default gives 1 to the
  /// arm that choose_among() draws, which is right on average.
  virtual void fill_probabilities(const Observation& context, const Offer& offer,
                                  Vector& probabilities);

  /// Does now the work that much new data would leave to the next decisions.
  virtual void catch_up() {}

  /// The chance that an episode like this one opens with `action`, which act() has just given for
  /// `observation`. Where that has no closed form, it is estimated from this choice and `draws`
  /// more, so it is never 0. The episode must end after this call. The default plays new episodes.
  virtual double propensity(const Observation& observation, const Action& action, Index draws);

  /// Throws the InputError with which observe() would refuse this reward, so that a batch can be
  /// checked before any of it is learned.
  virtual void check_reward(double /*reward*/) const {}
  /// Throws InputError for a batch that, once learned, would leave the agent unable to decide.
  virtual void check_rewards(const ArmRewards& /*batch*/) const {}

  /// Adds an arm after the others, between episodes. The default throws InputError.
  virtual void add_arm();

  virtual bool can_forget() const { return false; }
  /// Takes back the oldest observe() that still counts, and is given its arguments again. The
  /// default throws InputError.
  virtual void forget(const Observation& observation, const Action& action, const Step& step);

  /// Turns its random stream into another, which follows from that one and `seed`. So copies of an
  /// agent that are given different seeds choose independently. The default throws InputError.
  virtual void reseed(std::uint64_t seed);

  /// Saves its state, or loads it into a newly constructed agent; see core/archive.hpp. It should
  /// begin with `archive.same("agent", its name)`. Callers use save_agent() and load_agent(), as an
  /// agent whose load has failed must be discarded. The default throws InputError.
  virtual void persist(Archive& archive);
};

}  // namespace lapsrl
