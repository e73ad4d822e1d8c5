#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lapsrl/core/ground_truth.hpp>
#include <lapsrl/core/mask.hpp>
#include <lapsrl/core/offer.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl {

namespace detail {

/// The option of an environment that sets EnvSpec::continuing.
void continuing_field(auto& field, bool& continuing) {
  field("continuing", continuing,
        "Never reset the state. An episode is then a block of `horizon` steps for the curves.");
}

/// The option of a control task that decides what published() does.
void publish_field(auto& field, bool& publish_reward) {
  field("publish_reward", publish_reward,
        "Give agents the reward and termination function. If false, they must learn it.");
}

/// `spec`, without what it says of rewards unless they are to be published.
EnvSpec published(EnvSpec spec, bool publish_reward);

}  // namespace detail

/// What one episode's start is drawn from, by the names that Gymnasium's `reset(options=...)` has.
using ResetOptions = std::map<std::string, double, std::less<>>;

/// The Gym contract. To add an environment, implement start() and advance(): this class keeps the
/// random streams, applies the horizon and checks what goes in and out.
class Environment {
 public:
  virtual ~Environment() = default;

  const EnvSpec& spec() const { return spec_; }

  /// Begins an episode. With a seed, the environment becomes a new one: its streams restart and
  /// its hidden parameters are drawn again. A first reset without a seed uses 0.
  /// A continuing task goes on where it is, unless there is a seed or its state has run away.
  Observation reset(std::optional<std::uint64_t> seed = {});
  /// The same, with options for this episode's start. Throws InputError for one that is not among
  /// reset_option_names(), or is not finite.
  Observation reset(std::optional<std::uint64_t> seed, ResetOptions options);
  virtual std::vector<std::string> reset_option_names() const { return {}; }

  /// Begins the first of a series of episodes on the instance that reset(`seed`) has, but with
  /// other starts and noise. So a policy can be tested apart from its training.
  Observation reset_apart(std::uint64_t seed);

  /// Throws InputError before a reset, after the episode's end, and for an action that has the
  /// wrong length, is not finite or is outside a discrete space.
  Step step(const Action& action);

  /// For a bandit: the arms that this episode may choose from, after the reset that begins it. An
  /// agent then plays by Agent::choose_among(). Null if any arm will do, and none has features.
  virtual const Offer* current_offer() const { return nullptr; }

  /// The discrete actions that the next step may take. An agent then plays by Agent::act_within().
  /// Empty if all may.
  virtual Mask action_mask() const { return {}; }

  /// Null if the environment cannot tell regret; experiments then compare returns. The default is
  /// this object, if it also derives publicly from GroundTruth.
  virtual const GroundTruth* ground_truth() const { return dynamic_cast<const GroundTruth*>(this); }

  /// Throws InputError if it cannot give this many episodes after a seeded reset.
  virtual void check_episodes(Index /*episodes*/) const {}
  /// What it was built from that may not be what the user meant, such as dropped rows.
  virtual std::vector<std::string> warnings() const { return {}; }

 protected:
  /// Throws OptionError if the horizon is outside its limits.
  explicit Environment(EnvSpec spec);

  /// Throws InputError unless a reset has settled the hidden parameters.
  void require_instance() const {
    if (!seeded_) throw InputError("call reset() before asking for an optimal value or a gap");
  }

  /// That of the last reset that had one.
  std::uint64_t instance_seed() const { return instance_seed_; }
  /// For start(): this reset's option, or else `fallback`.
  double reset_option(std::string_view name, double fallback) const;
  /// For start(): a uniform draw between the options `low` and `high`, which have these defaults.
  double draw_between(Rng& rng, double low, double high) const;

  /// Draws the hidden parameters, if there are any to draw.
  virtual void draw_instance(Rng& /*rng*/) {}
  /// For one that keeps random streams of its own: restarts them from this seed, and keeps the
  /// hidden parameters.
  virtual void reseed_streams(std::uint64_t /*seed*/) {}
  /// Sets the first state of an episode. Its stream is apart from that of advance(), so that all
  /// agents meet the same starts.
  virtual Observation start(Rng& rng) = 0;
  /// Applies a valid action, which may lie outside a box. Leaves the horizon to step().
  virtual Step advance(const Action& action, Rng& rng) = 0;

 private:
  void seed_streams(std::uint64_t seed);

  EnvSpec spec_;
  Rng start_rng_{0};
  Rng step_rng_{0};
  std::optional<Observation> carried_;  ///< Where a continuing task is.
  ResetOptions reset_options_;          ///< Empty but during a reset.
  std::uint64_t instance_seed_ = 0;
  Index time_ = 0;
  bool seeded_ = false;
  bool running_ = false;
};

}  // namespace lapsrl
