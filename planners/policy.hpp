#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include <lapsrl/core/finite_states.hpp>
#include <lapsrl/core/mask.hpp>
#include <lapsrl/nn/scaling.hpp>

namespace lapsrl {

/// A frozen function from observations to actions. It has no clock, no state and no randomness, so
/// threads can share it.
///
/// With discrete actions its rule scores each, and it takes the first of the best that are allowed.
/// Otherwise the rule gives the action, which is clipped to its space.
class Policy {
 public:
  /// A row of scores for each of the FiniteStates, or one row where nothing is observed.
  struct Table {
    Matrix scores;
  };
  /// The observation as a row, times `weights`, plus `offsets`.
  struct Gain {
    Matrix weights;
    Vector offsets;
  };
  /// The network sees the observation in the units of `inputs`, and no entry as larger than
  /// `sight`. A continuous action is `middle` plus `reach` times the tanh of its first outputs.
  struct Layers {
    Network network;
    Scaling inputs;
    float sight;
    Vector middle{};
    Vector reach{};
  };
  using Rule = std::variant<Table, Gain, Layers>;

  /// Keeps only the spaces of `spec`. Throws InputError if the rule does not fit them.
  Policy(const EnvSpec& spec, Rule rule);

  /// Throws InputError for an observation or a mask that does not fit, and NumericalError if a gain
  /// or a network overflows.
  Action operator()(const Observation& observation, const Mask& mask = {}) const;
  /// The same with a row for each observation, mask and action.
  Matrix act_on_each(const Matrix& observations, const Masks& masks = {}) const;

  const Space& observation_space() const { return spaces_.observation_space; }
  const Space& action_space() const { return spaces_.action_space; }
  const FiniteStates& states() const { return states_; }
  const Rule& rule() const { return rule_; }

  /// Replaces the file atomically. Throws Error if it cannot be written.
  void save(const std::filesystem::path& path) const;
  /// The content of that file, and back. See load_policy().
  std::string to_bytes() const;
  static Policy from_bytes(std::string_view bytes);

  /// Any text, which the file keeps. Python's policies have their Gymnasium spaces here.
  std::string metadata;

 private:
  void check_rule() const;
  /// The rule's outputs for each of these observations, which must fit.
  Matrix outputs(const Eigen::Ref<const Matrix>& observations) const;

  EnvSpec spaces_;
  FiniteStates states_;
  Rule rule_;
};

/// Throws InputError, with the reason, for a file that is not a whole policy or is of a newer
/// version.
Policy load_policy(const std::filesystem::path& path);

}  // namespace lapsrl
