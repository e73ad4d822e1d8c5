#pragma once

#include <lapsrl/planners/learning/trained_network.hpp>
#include <lapsrl/planners/learning/units.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl::detail {

/// What a Student is to imitate, with a row for each state.
struct Examples {
  /// From the value of each discrete action, which is minus infinity where it is ruled out.
  static Examples of_values(Matrix observations, const Matrix& values);

  void append(const Examples& more);

  Matrix observations{};
  /// The chance that each discrete action should have, or else the action.
  Matrix targets{};
  /// How much a wrong action loses there.
  Vector stakes{};
};

/// The network of a policy, trained by imitation.
class Student {
 public:
  /// The data gives its units. Its continuous actions are within `box`, which is finite.
  Student(const Freezing& task, const Space& box, Rng& rng);

  void imitate(const Examples& examples, Index steps, Rng& rng);
  Policy policy() const;

 private:
  const EnvSpec& spec_;
  Units units_;
  TrainedNetwork trained_;
  Vector middle_;
  Vector reach_;
};

}  // namespace lapsrl::detail
