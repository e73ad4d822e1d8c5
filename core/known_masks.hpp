#pragma once

#include <map>
#include <optional>

#include <lapsrl/core/finite_states.hpp>
#include <lapsrl/core/mask.hpp>
#include <lapsrl/core/numerics/learned_rules.hpp>

namespace lapsrl {

/// What the masks so far tell of the actions that each state allows. A plan that ignored them would
/// be lured for ever by the actions that it can never try.
///
/// A state of a table allows what any of its masks did, and everything until it has had one.
/// Elsewhere, rules are learned that also cover the states that were never seen.
class KnownMasks {
 public:
  /// Of no task, and always empty.
  KnownMasks() = default;
  explicit KnownMasks(const EnvSpec& spec);

  /// Whether it has had no mask. A bandit's are never kept, as it has no later state.
  bool empty() const { return !is_used_; }
  /// Requires an observation and a mask that fit the spec.
  void add(const Observation& observation, const Mask& mask);

  /// It allows some action.
  Mask at(const Observation& observation) const;
  /// The same for each row.
  Masks at_each(const Matrix& observations) const;
  /// For each pair of a table of so many `states`: 0 if it is allowed, and else minus infinity.
  /// It has no entries if empty().
  Vector penalties(Index states) const;

  void persist(Archive& archive);

 private:
  Index actions_ = 0;
  bool is_used_ = false;
  std::optional<FiniteStates> states_;
  std::map<Index, Mask> by_state_;
  std::optional<detail::LearnedRules> bans_;  ///< Whether each action is ruled out.
};

}  // namespace lapsrl
