#pragma once

#include <vector>

#include <lapsrl/core/space.hpp>

namespace lapsrl {

/// Actions of several parts, each a number from 0, as Gymnasium's MultiDiscrete and MultiBinary
/// have. An environment states space() as its actions, and reads each by split().
///
/// Few combinations are numbered, with the last part changing fastest, and are discrete actions.
/// More are a box of whole numbers, in which what is learned of one part carries over.
class MultiDiscrete {
 public:
  /// The most combinations that are numbered, where observations are vectors. A table or a bandit
  /// has no use for a box, and numbers up to limits::arms.
  static constexpr Index most_numbered = 64;

  /// `counts` has the number of values of each part. Throws InputError for none, or too many.
  MultiDiscrete(std::vector<Index> counts, const Space& observations);

  const Space& space() const { return space_; }
  /// The parts of an action of space().
  Point split(const Action& action) const;
  /// Throws InputError for a part that is out of range.
  Action join(const Point& parts) const;

 private:
  std::vector<Index> counts_;
  Space parts_;
  Space space_;
};

}  // namespace lapsrl
