#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include <lapsrl/core/arm_rewards.hpp>
#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/core/prediction_report.hpp>
#include <lapsrl/core/reward_doubts.hpp>
#include <lapsrl/core/transition_store.hpp>
#include <lapsrl/core/world.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// A prior and a likelihood. Transitions go in and potentials come out; parameters go in and a
/// world to plan in comes out.
class Model : public Posterior {
 public:
  const EnvSpec& spec() const { return spec_; }
  /// Those that it holds. During add(), the new one is not among them.
  const TransitionStore& transitions() const { return transitions_; }

  /// What the masks that it was told of say of each state.
  const KnownMasks& masks() const { return masks_; }
  /// Requires an observation and a mask that fit the spec.
  void observe_mask(const Observation& observation, const Mask& mask) {
    if (!mask.empty() || !masks_.empty()) masks_.add(observation, mask);
  }

  /// Its name in messages.
  virtual std::string_view name() const = 0;

  /// Adds a transition. Throws InputError, and adds nothing, if the model cannot explain it.
  void observe(const Observation& observation, const Action& action, const Step& step) {
    spec_.check(observation, action, step);
    check_reward(step.reward);
    take(observation, action, step);
    transitions_.push_back(observation, action, step);
  }
  /// Throws the InputError with which observe() would refuse this reward, so that a LiveAgent can
  /// check a batch before it learns any of it.
  virtual void check_reward(double /*reward*/) const {}
  /// Throws InputError for a bandit's batch that would leave the model without a posterior.
  virtual void check_rewards(const ArmRewards& /*batch*/) const {}
  /// Throws InputError for a log of which observe() would refuse a part.
  virtual void check_log(const Transitions& /*log*/) const {}

  virtual bool can_forget() const { return false; }
  /// Takes back the oldest observe() that still counts, and is given its arguments again. Throws
  /// InputError unless can_forget() and they are those.
  void forget(const Observation& observation, const Action& action, const Step& step);

  /// Adds a bandit's arm after the others. Throws InputError if the model cannot.
  void add_arm();

  /// The world that these parameters describe. It lasts until the next call.
  virtual const World& world(const Vector& parameters) = 0;

  /// After a load in mid-episode, the world that the last world(parameters) gave before the save.
  /// Only a model whose worlds also depend on its data need override it.
  virtual const World& last_world(const Vector& parameters) { return world(parameters); }

  /// A world to find out which planners fit. The default draws one from the prior.
  virtual const World& example_world();

  /// Whether a bandit's values are the log odds of a reward of 1, and not mean rewards.
  virtual bool has_log_odds() const { return false; }

  virtual bool has_exact_posterior() const { return false; }
  /// Overwrites `parameters`, which has the right length, with a draw from the exact posterior.
  /// Throws InputError if there is none.
  virtual void draw_exact(Rng& rng, Vector& parameters) const;

  /// Overwrites `parameters` with a best guess. The default searches for the posterior's mode.
  virtual void point_estimate(Vector& parameters) const;

  /// The world that fits the data best, for a policy that does not explore. It is apart from that
  /// of world(), and changes no later draw. By default it is null, and the world() of the
  /// point_estimate() is used, after which a plan that was still in use is made anew.
  virtual std::unique_ptr<World> estimated_world() { return nullptr; }

  /// How many episodes of random actions should come first, unless the agent is told otherwise.
  virtual Index default_warmup_episodes() const { return 0; }

  /// Is asked, before any data, for a planner that wants a new world every few dozen steps. Returns
  /// whether such draws will cost no more as the data grows. If not, they stay one to an episode.
  virtual bool pace_draws() { return false; }
  /// Is asked once, for a planner that learns. A model that can tell then keeps its
  /// answer up to date, for as long as it stays in place.
  virtual const RewardDoubts* track_doubts() { return nullptr; }

  /// The sampler that a config gives it, unless told otherwise.
  virtual std::string_view default_sampler() const { return "auto"; }

  /// How well the worlds that were planned in foretold the transitions after them, if it measures
  /// that.
  virtual PredictionReport prediction_report() const { return {}; }

  /// Saves its transitions, or loads them through add_arm() and observe(), so a model needs no code
  /// to be saved. Loading requires a model with no data. See core/archive.hpp.
  void persist(Archive& archive);
  /// Whether the last persist() loaded the data of another model, whose parameters mean nothing
  /// here.
  bool has_taken_over() const { return has_taken_over_; }

 protected:
  explicit Model(EnvSpec spec) : spec_(std::move(spec)), transitions_(spec_), masks_(spec_) {}

  /// Changes the reward of transition i among the transitions(), and nothing else.
  void store_reward(Index i, double reward) { transitions_.set_reward(i, reward); }

  /// Adds a transition that fits the spaces and is finite.
  virtual void add(const Observation& observation, const Action& action, const Step& step) = 0;
  /// Removes the oldest transition, which this is. The default throws InputError.
  virtual void remove_oldest(const Observation& observation, const Action& action,
                             const Step& step);
  /// Adds the parameters of one more arm, before the spec has it. The default throws InputError.
  virtual void append_arm();
  /// Saves or loads, after the transitions, what they do not determine: the rounding and the
  /// revisions that forgotten data left, or trained weights. Most of it belongs in a cache.
  virtual void persist_state(Archive& /*archive*/) {}
  /// A number that is raised whenever its parameters are laid out anew. Of a file with another, it
  /// takes only the transitions.
  virtual Index layout() const { return 0; }
  /// Whether it is the default where the model of this name once was, and so opens that one's
  /// files.
  virtual bool succeeds(std::string_view /*model*/) const { return false; }

 private:
  /// Passes a transition on to add(), in the units that add() wants.
  virtual void take(const Observation& observation, const Action& action, const Step& step) {
    add(observation, action, step);
  }

  EnvSpec spec_;
  TransitionStore transitions_;
  KnownMasks masks_;
  bool has_taken_over_ = false;
};

/// A model that also derives from this has a say in when an agent draws from it. Its parameters may
/// grow with its data, so it saves its last_world() itself.
class TimesDraws {
 public:
  /// Whether the data has so far outgrown the last world that even an episode should not go on in
  /// it.
  virtual bool is_world_outgrown() const = 0;
  /// Whether enough steps have passed to pay for a new world. If not, a new episode keeps the last.
  virtual bool is_draw_paid() const = 0;

 protected:
  ~TimesDraws() = default;
};

}  // namespace lapsrl
