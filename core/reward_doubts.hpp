#pragma once

#include <optional>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl {

/// A reward that ended a search, by beating all before it. It is no outlier.
struct Prize {
  Index transition = 0;
  double bar = 0;  ///< A later reward above this is of its kind.
};

/// How far a posterior's draws disagree on what it pays to reach each state. One draw would do for
/// a plan that lasts an episode. A policy is learned over hundreds, in which that would cancel out.
class RewardDoubts {
 public:
  /// Overwrites `deviations` with one for each row of `states`, in the rewards' units, and any
  /// `slopes` with their gradients by the states. Threads cannot share this.
  virtual void measure(const Matrix& states, Vector& deviations, Matrix* slopes) const = 0;
  /// Whether no reward so far has shown that one state is better than another.
  virtual bool is_searching() const = 0;
  virtual std::optional<Prize> first_prize() const = 0;

 protected:
  ~RewardDoubts() = default;
};

}  // namespace lapsrl
