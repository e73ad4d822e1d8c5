#pragma once

#include <string_view>
#include <utility>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/world.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// A prior and a likelihood. Transitions go in and potentials come out; parameters go in and a
/// world to plan in comes out.
class Model : public Posterior {
 public:
  const EnvSpec& spec() const { return spec_; }

  /// Its name in messages.
  virtual std::string_view name() const = 0;

  /// Adds a transition. Throws InputError, and adds nothing, if the model cannot explain it.
  void observe(const Observation& observation, const Action& action, const Step& step) {
    spec_.check(observation, action, step);
    add(observation, action, step);
  }

  virtual bool can_forget() const { return false; }
  /// Takes back the oldest observe() that still counts, and is given its arguments again. Throws
  /// InputError unless can_forget().
  void forget(const Observation& observation, const Action& action, const Step& step);

  /// Adds a bandit's arm after the others. Throws InputError if the model cannot.
  void add_arm();

  /// The world that these parameters describe. It lasts until the next call.
  virtual const World& world(const Vector& parameters) = 0;

  /// A world drawn from the prior, to find out which planners fit.
  const World& example_world();

  virtual bool has_exact_posterior() const { return false; }
  /// Overwrites `parameters`, which has the right length, with a draw from the exact posterior.
  /// Throws InputError if there is none.
  virtual void draw_exact(Rng& rng, Vector& parameters) const;

  /// Overwrites `parameters` with a best guess. The default searches for the posterior's mode.
  virtual void point_estimate(Vector& parameters) const;

  /// How many episodes of random actions should come first, unless the agent is told otherwise.
  virtual Index default_warmup_episodes() const { return 0; }

 protected:
  explicit Model(EnvSpec spec) : spec_(std::move(spec)) {}

  /// Adds a transition that fits the spaces and is finite.
  virtual void add(const Observation& observation, const Action& action, const Step& step) = 0;
  /// Removes the oldest transition, which this is. The default throws InputError.
  virtual void remove_oldest(const Observation& observation, const Action& action,
                             const Step& step);
  /// Adds the parameters of one more arm, before the spec has it. The default throws InputError.
  virtual void append_arm();

 private:
  EnvSpec spec_;
};

}  // namespace lapsrl
