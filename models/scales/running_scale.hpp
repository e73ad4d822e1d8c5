#pragma once

#include <array>

#include <lapsrl/core/linalg.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

class Archive;

/// Where the values of a quantity lie. Those outside its fences are outliers, and the other fields
/// leave them out.
struct ValueRange {
  double low = 0;
  double high = 0;
  double low_fence = -infinity;
  double high_fence = infinity;
  /// The value that a large majority of them have, if there is one, and otherwise their mean.
  double center = 0;
  /// The root of their mean squared distance from that, but at least an eighth of the range in
  /// which values recur, so that a rare one does not seem far off.
  double deviation = 0;

  double width() const { return high - low; }
  bool is_outlier(double value) const { return value < low_fence || value > high_fence; }

  void persist(Archive& archive);
};

/// Follows one quantity in constant time and memory, in a way that a few wild values cannot upset.
///
/// The core is the range that is left without the k lowest and the k highest values, where k is the
/// base-10 logarithm of their number. An outlier lies far outside it. So a glitch is one for good,
/// and a prize only until it has recurred. All of this is the same in any units.
class RunningScale {
 public:
  void add(double value) {
    ++count_;
    // The majority vote of Boyer and Moore.
    if (lead_ == 0) usual_ = value;
    lead_ += value == usual_ ? 1 : -1;
    if (count_ > 2 * kept && value >= ends_[kept - 1] && value <= ends_[kept]) [[likely]] {
      add_to_sums(value);
    } else {
      add_to_ends(value);
    }
  }

  Index count() const { return count_; }
  bool is_always(double value) const { return (ends().array() == value).all(); }
  /// Whether its values, of which there is at least one, differ by no more than rounding.
  bool is_constant() const;
  /// Whether any of them is an outlier by these fences.
  bool has_outlier(const ValueRange& extent) const;
  /// Requires a value. The fences are `reach` widths of the core outside it.
  ValueRange extent(double reach) const;

  void persist(Archive& archive);

 private:
  /// At each end: one more than the most that are left out of the core.
  static constexpr Index kept = 8;

  void add_to_sums(double value) {
    sum_ += value - anchor_;
    squares_ += square(value - anchor_);
  }
  void add_to_ends(double value);
  Eigen::Map<const Vector> ends() const { return {ends_.data(), std::min(count_, 2 * kept)}; }

  Index count_ = 0;
  double usual_ = 0;
  Index lead_ = 0;
  /// The sums are of the values that are not among the ends, less the median of the first few.
  double anchor_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  std::array<double, 2 * kept> ends_{};  ///< The lowest and the highest, in ascending order.
};

/// Whether either of two sizes is over `factor` times the other.
inline bool is_far(double a, double b, double factor) { return a > factor * b || b > factor * a; }

}  // namespace lapsrl
