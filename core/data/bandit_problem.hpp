#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/env_spec.hpp>

namespace lapsrl {

/// A bandit in its owner's terms: what its arms and features are called, and what a reward can be.
struct BanditProblem {
  /// Distinct names. Action i is arms[i].
  std::vector<std::string> arms{};
  /// How a context becomes features. With no source, the bandit has no contexts.
  FeatureEncoding encoding{};
  /// Whether every reward is 0 or 1.
  bool binary_rewards = false;
  /// The deviation of other rewards about their mean. Without it, agents learn that.
  std::optional<double> noise_std{};
  /// A typical one of such rewards, on which default priors are centred until there is data.
  std::optional<double> reward_mean{};
  /// How the description of an arm becomes features, and those of each arm.
  FeatureEncoding arm_encoding{};
  std::vector<Point> arm_features{};
  /// The same for what describes an arm and a context together. Each decision gives those anew.
  FeatureEncoding pair_encoding{};
  /// The most slots in a slate. Agents see a 0/1 feature for each but the first.
  Index slots = 1;

  /// Adds an arm after the others. Throws InputError if `description` does not fit `arm_encoding`.
  void add_arm(std::string name, const Record& description = {});

  /// What agents and models are built from. An observation has the features of the context, the
  /// slot, the arm and the pair, in that order. Throws OptionError for no arm, two of one name, an
  /// arm without its features, or a deviation that is not positive or is given with binary rewards.
  EnvSpec spec() const;

  /// The size of an observation, without the features of a slot and with them.
  Index slotless_features() const {
    return encoding.size() + arm_encoding.size() + pair_encoding.size();
  }
  Index features() const { return slotless_features() + slots - 1; }

  /// Puts the features of a slot into an observation that lacks them.
  Observation with_slot(const Observation& observation, Index slot) const;
  /// Takes them out again, and returns the slot too.
  std::pair<Observation, Index> without_slot(const Observation& observation) const;

  void persist(Archive& archive);

  friend bool operator==(const BanditProblem&, const BanditProblem&) = default;
};

}  // namespace lapsrl
