#pragma once

#include <string>
#include <string_view>

#include <lapsrl/core/point.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl {

/// The set of an environment's observations or actions: whole numbers, or a box of vectors.
class Space {
 public:
  /// The space of the empty point, which is all that a bandit without contexts observes.
  Space() = default;

  /// The numbers 0, ..., count - 1.
  static Space discrete(Index count);
  /// The vectors between `low` and `high`, whose entries may be infinite.
  static Space box(Vector low, Vector high);
  /// The vectors of whole numbers between `low` and `high`, which must be whole and finite.
  static Space whole_box(Vector low, Vector high);
  /// All vectors of this length.
  static Space unbounded(Index dimension);

  bool is_discrete() const { return count_ > 0; }
  /// Whether its points are whole numbers, as those of a discrete space are.
  bool is_whole() const { return is_whole_; }
  /// The number of elements of a discrete space; 0 for a box.
  Index count() const { return count_; }
  /// The length of its points.
  Index dimension() const { return low_.size(); }
  const Vector& low() const { return low_; }
  const Vector& high() const { return high_; }

  bool contains(const Point& point) const { return has_form(point) && within_bounds(point); }

  /// Throws InputError, with `what` as its subject, for a point of the wrong length, one that is
  /// not finite, or one outside a discrete space. Leaving a box is no error: dynamics clip it.
  void check(const Point& point, std::string_view what) const {
    if (!has_form(point)) refuse(point, what);
  }

  /// Throws InputError for an entry that is over limits::observed_value in size, and that no finite
  /// bound allows for. Other faults are left to check().
  void check_magnitude(const Point& point, std::string_view what) const;

  /// The nearest point inside the space.
  Point clip(const Point& point) const;

  /// Uniform along a bounded axis; standard normal, folded at a single bound, along the others.
  Point sample(Rng& rng) const;

  /// Such as "discrete(5)" or "box(3)".
  std::string describe() const;

 private:
  bool has_form(const Point& point) const {
    if (point.size() != dimension()) return false;
    if (!is_discrete()) return point.size() == 0 || is_finite(point);
    const double value = point[0];
    // Adding 2^52 rounds to a whole number, sooner than a conversion there and back.
    return value >= 0 && value < static_cast<double>(count_) && value + 0x1p52 - 0x1p52 == value;
  }
  /// Out of line, so that check() is small enough to be inlined.
  static bool is_finite(const Point& point);
  bool within_bounds(const Point& point) const;
  [[noreturn]] void refuse(const Point& point, std::string_view what) const;

  Index count_ = 0;
  bool is_whole_ = false;
  Vector low_;
  Vector high_;
};

}  // namespace lapsrl
