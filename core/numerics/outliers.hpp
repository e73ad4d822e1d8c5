#pragma once

#include <algorithm>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/extremes.hpp>

namespace lapsrl::detail {

/// Tells the wild values of some quantities from those that recur, as the values come.
class Outliers {
 public:
  explicit Outliers(Index quantities)
      : extremes_(quantities), ranges_(quantities), believed_(quantities, -infinity) {}

  /// A value of a quantity that is no reward.
  void add(Index quantity, double value) { add_reward(quantity, value, 0); }
  /// A prize may have to make up for all the `steps` of an episode, so it is wild only past that.
  void add_reward(Index quantity, double value, Index steps);
  /// From the next value on, none up to this one is too high.
  void believe(Index quantity, double value) {
    believed_[quantity] = std::max(believed_[quantity], value);
  }

  /// Before the first value, it is 0 and has no fences.
  const ValueRange& range(Index quantity) const { return ranges_[quantity]; }
  /// Whether some entry is wild, where entry j is of quantity j.
  bool has_outlier(const Eigen::Ref<const Vector>& values) const;
  /// `value` or, if it is wild, the nearest that is not.
  double tamed(Index quantity, double value) const;
  /// The same in place, where column j is of quantity j.
  void tame(Eigen::Ref<Matrix> rows) const;

 private:
  std::vector<Extremes> extremes_;
  std::vector<ValueRange> ranges_;
  std::vector<double> believed_;
};

}  // namespace lapsrl::detail
