#pragma once

#include <vector>

#include <lapsrl/core/env_spec.hpp>

namespace lapsrl {

/// Numbers the observations of an environment that has finitely many: those of a discrete space, of
/// a box of whole numbers, or of a box whose spec lists its `state_parts`.
class FiniteStates {
 public:
  /// Throws InputError if the parts do not fit the box.
  explicit FiniteStates(const EnvSpec& spec);

  /// How many there are, or 0 if they are not finite. Any number over 2^40 is given as that.
  Index count() const { return count_; }
  /// In a state's number, the last one changes fastest.
  const std::vector<StatePart>& parts() const { return parts_; }
  /// A point outside the space counts as the nearest inside.
  Index number(const Observation& observation) const;
  Vector observation(Index number) const;

 private:
  std::vector<StatePart> parts_;
  Vector low_;
  Index count_ = 0;
};

/// The states of a task that `who` is to hold as tables. Throws InputError unless states and
/// actions are finite, and the tables within the limits. Those that are not `sparse` have a number
/// for each transition that there could be.
FiniteStates tabulate_states(const EnvSpec& spec, std::string_view who, bool sparse = false);

}  // namespace lapsrl
