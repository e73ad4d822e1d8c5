#pragma once

#include <lapsrl/core/transition_store.hpp>
#include <lapsrl/nn/scaling.hpp>

namespace lapsrl::detail {

/// Units in which the first `count` observations have a mean square of 1, over all their entries.
///
/// The cells of a board share one scale, as a cell that has shown only noise must stay faint beside
/// one that has held a piece. An entry that moves smoothly is a measurement, and has its own.
Scaling measure_observations(const TransitionStore& transitions, Index count);

/// Puts observations into a Scaling's units, and holds wild entries to a few times what the only
/// piece on a board would have.
class ObservationUnits {
 public:
  explicit ObservationUnits(const Scaling& scaling);

  Index length() const { return center_.size(); }
  /// Both have that length.
  void see(const double* observation, float* seen) const;

 private:
  Vector center_;
  Vector factors_;
  float sight_;
};

}  // namespace lapsrl::detail
