#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/core/mask.hpp>
#include <lapsrl/core/offer.hpp>
#include <lapsrl/core/prediction_report.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

class Archive;

/// Anything that acts and learns. In each episode, call begin_episode() after the environment's
/// reset, then act() and observe() in turn. What only some uses ask for is in abilities.hpp.
class Agent {
 public:
  virtual ~Agent() = default;

  virtual void begin_episode() {}
  virtual Action act(const Observation& observation) = 0;
  /// The same among the discrete actions that a mask allows. Throws InputError, and changes
  /// nothing, for a mask that allows none. The default calls act(), and throws InputError if that
  /// breaks it.
  virtual Action act_within(const Observation& observation, const Mask& mask);
  /// Takes the place of both in a bandit's episode where only some arms are eligible, arms have
  /// features, or a propensity is wanted. `draws` asks for that, and is how many further choices to
  /// estimate it from; 0 prefers a closed form. Throws InputError, and changes nothing, for an
  /// offer that it cannot take. The default takes only a complete one without features.
  virtual ArmChoice choose_among(const Observation& context, const Offer& offer,
                                 std::optional<Index> draws);
  virtual void observe(const Observation& /*observation*/, const Action& /*action*/,
                       const Step& /*step*/) {}

  /// The cost and health of all its posterior draws so far.
  virtual SamplerReport sampler_report() const { return {}; }
  /// How well the worlds that it planned in foretold its transitions so far.
  virtual PredictionReport prediction_report() const { return {}; }

  /// Saves its state, or loads it into a newly constructed agent; see core/archive.hpp. It should
  /// begin with `archive.same("agent", its name)`. Callers use save_agent() and load_agent(), as an
  /// agent whose load has failed must be discarded. The default throws InputError.
  virtual void persist(Archive& archive);
  /// Turns its random stream into another, which follows from that one and `seed`. So copies of an
  /// agent that are given different seeds choose independently. The default throws InputError.
  virtual void reseed(std::uint64_t seed);
};

}  // namespace lapsrl
