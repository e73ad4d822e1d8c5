#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/data/dataset.hpp>

namespace lapsrl {

/// A bandit in its owner's terms: what its arms and features are called, and what a reward can be.
struct BanditProblem {
  /// Distinct names. Action i is arms[i].
  std::vector<std::string> arms{};
  /// How a context becomes features. With no source, the bandit has no contexts.
  FeatureEncoding encoding{};
  /// Whether every reward is 0 or 1.
  bool binary_rewards = false;
  /// The deviation of other rewards about their mean, if it is known.
  std::optional<double> noise_std{};
  /// A typical one of such rewards, on which default priors are centred. Give it if they are
  /// thousands of deviations from 0.
  std::optional<double> reward_mean{};

  /// What agents and models are built from. Throws OptionError for no arm, two of one name, or a
  /// deviation that is not positive or is given with binary rewards.
  EnvSpec spec() const;

  /// Saves or restores it.
  void persist(Archive& archive);

  friend bool operator==(const BanditProblem&, const BanditProblem&) = default;
};

}  // namespace lapsrl
