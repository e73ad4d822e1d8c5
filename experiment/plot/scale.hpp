#pragma once

#include <string>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/experiment/plot/figure.hpp>

namespace lapsrl::detail {

/// The range of the values that an axis can show.
struct Extent {
  bool logarithmic = false;
  double low = infinity;
  double high = -infinity;
  bool whole = true;  ///< Whether all were whole numbers, so that the ticks should be too.

  bool can_show(double value) const { return std::isfinite(value) && (!logarithmic || value > 0); }
  bool empty() const { return low > high; }
  void add(double value);
};

struct Tick {
  double value;
  std::string label;  ///< Empty for a minor tick.
};

/// Maps values to places along an axis, and marks it at round numbers.
class Scale {
 public:
  /// `padding` is the share of the range to leave free at each end.
  Scale(const Axis& axis, Extent extent, double padding, int wanted_ticks);

  /// From 0 at the low end to 1 at the high end. A value beyond an end is put at it.
  double place(double value) const;
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  void add_linear_ticks(double low, double high, bool whole, int wanted);
  void add_logarithmic_ticks(int wanted);

  bool logarithmic_;
  double low_;  ///< The ends, as logarithms on a logarithmic axis.
  double high_;
  std::vector<Tick> ticks_;
};

}  // namespace lapsrl::detail
