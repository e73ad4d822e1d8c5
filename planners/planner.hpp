#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/core/transition_store.hpp>
#include <lapsrl/core/world.hpp>
#include <lapsrl/planners/policy.hpp>

namespace lapsrl {

class Archive;

/// What a frozen Policy is made from.
struct Freezing {
  const World& world;  ///< The model's best guess.
  const EnvSpec& spec;
  const TransitionStore& transitions;  ///< There is at least one.
  const KnownMasks& masks;
};

/// Turns a world into actions. It knows nothing of where the world came from.
class Planner {
 public:
  virtual ~Planner() = default;

  /// Its name in messages.
  virtual std::string_view name() const = 0;

  /// Whether it can plan in this kind of world.
  virtual bool accepts(const World& world) const = 0;
  /// Throws InputError if it cannot act under `spec`. Agents ask when they are constructed.
  virtual void check_spec(const EnvSpec& /*spec*/) const {}

  /// Prepares an episode in an accepted world, which outlasts the episode. Returns false if the
  /// world has no solution, as an unstabilisable system has none; act() must then not be called.
  [[nodiscard]] virtual bool plan(const World& world, const EnvSpec& spec) = 0;

  /// The action at step `time` of the episode, counted from 0.
  /// In a continuing task, `time` is always 0.
  virtual Action act(const Observation& observation, Index time, Rng& rng) = 0;
  /// The same among the actions of a valid mask. The default calls act(), and throws InputError if
  /// that breaks the mask.
  virtual Action act_within(const Observation& observation, const Mask& mask, Index time, Rng& rng);
  /// Gives it the masks that its next plans should expect of later states.
  void expect(KnownMasks masks) { masks_ = std::move(masks); }
  const KnownMasks& masks() const { return masks_; }
  /// Where several episodes are played side by side on one plan: the next act() is for this one. A
  /// planner that keeps something from step to step should keep it for each.
  virtual void switch_lane(Index /*lane*/) {}

  /// The best policy that it can find without exploring. The default has a table for an MDP, a gain
  /// for a linear system, and a network for dynamics. It throws InputError for a new kind of world.
  virtual Policy freeze(const Freezing& task, Rng& rng) const;

  /// The return that it expects of the planned episode from `start`, or in a continuing task any
  /// number that ranks worlds as their best average rewards do. Optimistic agents compare draws by
  /// it, and call plan() again before they act. By default it cannot tell.
  virtual std::optional<double> value(const Observation& /*start*/, Rng& /*rng*/) { return {}; }

  /// Whether it plans in NoisyDynamics as if they had no noise.
  virtual bool ignores_noise() const { return false; }

  /// Saves or loads whatever it keeps that plan() does not make; see core/archive.hpp. If
  /// `in_episode`, act() may follow, and before a load plan() has been given the episode's world.
  virtual void persist(Archive& /*archive*/, bool /*in_episode*/) {}

 private:
  KnownMasks masks_;
};

/// A planner of ArmValues that also derives from this can choose among some of the arms, so an
/// agent need only draw the values of those.
class ChoosesArms {
 public:
  virtual ~ChoosesArms() = default;

  /// The position of a highest value, with ties broken uniformly. Agents rely on that to skip arms
  /// that cannot win, and to compute propensities.
  virtual Index choose_arm(const Vector& values, Rng& rng) = 0;
};

}  // namespace lapsrl
