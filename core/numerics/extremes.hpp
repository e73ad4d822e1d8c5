#pragma once

#include <array>

#include <lapsrl/core/linalg.hpp>
#include <lapsrl/core/numerics/value_range.hpp>

namespace lapsrl {

/// The lowest and the highest values of a quantity whose rare values matter, as rewards do.
///
/// Its core is the range that is left without a few of them at each end, whose number grows as the
/// logarithm of all. So a glitch is an outlier for good, and a prize only until it has recurred.
class Extremes {
 public:
  void add(double value) {
    vote_.add(value);
    if (count() <= 2 * kept || value < ends_[kept - 1] || value > ends_[kept]) insert(value);
  }

  Index count() const { return vote_.count; }
  /// Requires a value. The fences are `reach` widths of the core outside it.
  ValueRange range(double reach) const;
  Index count_below(double fence) const { return (ends().array() < fence).count(); }
  Index count_above(double fence) const { return (ends().array() > fence).count(); }

  void persist(Archive& archive);

 private:
  /// At each end: one more than the most that are left out of the core.
  static constexpr Index kept = 16;

  void insert(double value);
  Eigen::Map<const Vector> ends() const { return {ends_.data(), std::min(count(), 2 * kept)}; }

  MajorityVote vote_;
  std::array<double, 2 * kept> ends_{};  ///< In ascending order.
};

}  // namespace lapsrl
