#pragma once

#include <vector>

#include <lapsrl/models/values/observation_units.hpp>

namespace lapsrl::detail {

/// Sorts observations into cells. One belongs to the nearest centre within a radius, and may else
/// become a centre itself. Only distances matter, so observations need be neither sparse nor exact.
class Cells {
 public:
  static constexpr Index most = 4096;
  static constexpr Index none = -1;

  /// There are none yet. Their units and radius suit the first `count` transitions.
  Cells(const TransitionStore& transitions, Index count);

  Index size() const { return std::ssize(keys_); }
  bool is_full() const { return size() == most; }
  /// Whether observations lie in clusters that are well apart, so that a cell is one state.
  bool are_states() const { return are_states_; }

  /// Its cell, or `none`. Threads cannot share this.
  Index find(const double* observation) const;
  /// The same, but where there is room it makes a new cell.
  Index enter(const double* observation);
  /// A number that few other observations have, for the last that was sought.
  float fingerprint() const { return key_; }

 private:
  ObservationUnits units_;
  float radius_ = 0;
  bool are_states_ = true;
  std::vector<float> centers_;
  // A key is the length along one direction. Centres whose keys are far off need no closer look.
  Eigen::VectorXf direction_;
  std::vector<float> keys_;
  mutable Eigen::VectorXf seen_;
  mutable float key_ = 0;
};

}  // namespace lapsrl::detail
