#pragma once

#include <lapsrl/core/linalg.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// Tests whether successive draws from one posterior are as independent as they are meant to be.
///
/// Of each coordinate it keeps only on which side of a threshold a draw falls, so heavy tails do
/// not matter. It sums the covariance of that side with a moving average of the last ones, which
/// shows a slow component even where the correlation at one lag is small.
class Monitor {
 public:
  /// Takes the next draw, whose correlation with the last should be at most `allowed`. Returns
  /// false, and starts again, once some coordinate is surely more correlated.
  bool passes(const Vector& x, double allowed);
  /// Forgets the draws so far.
  void restart() { seen_ = 0; }

  void persist(Archive& archive, Index dimension);

 private:
  enum Column { threshold, compared, share_above, recent, excess, columns };

  Index seen_ = 0;
  Matrix sums_;  ///< A row for each coordinate.
};

}  // namespace lapsrl::detail
