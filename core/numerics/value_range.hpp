#pragma once

#include <lapsrl/core/index.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

class Archive;

/// Where the values of a quantity lie. Those outside the fences are outliers, and `low` and `high`
/// are the ends of the others.
struct ValueRange {
  double low = 0;
  double high = 0;
  double low_fence = -infinity;
  double high_fence = infinity;

  /// A core with fences that are `reach` of its widths outside it. One whose width is only rounding
  /// tells nothing of what is far, and has none.
  static ValueRange round_core(double low, double high, double reach);

  double width() const { return high - low; }
  bool is_outlier(double value) const { return value < low_fence || value > high_fence; }
  /// Widens it to hold `value`, unless that is an outlier.
  void cover(double value);

  void persist(Archive& archive);
};

/// Whether either of two sizes is over `factor` times the other.
inline bool is_far(double a, double b, double factor) { return a > factor * b || b > factor * a; }

/// The majority vote of Boyer and Moore.
struct MajorityVote {
  Index count = 0;
  double leader = 0;
  Index lead = 0;

  void add(double value) {
    ++count;
    if (lead == 0) leader = value;
    lead += value == leader ? 1 : -1;
  }
  /// It always is once three values in four are the leader, and never unless half are.
  bool is_clear() const { return 2 * lead > count; }

  void persist(Archive& archive);
};

}  // namespace lapsrl
