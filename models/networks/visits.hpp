#pragma once

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// How often points have come near each place. A few hundred centres hold all the counts. When they
/// run out, close ones merge, so the cost of a point does not grow with their number.
class Visits {
 public:
  explicit Visits(Index entries);

  /// Distances are measured after each entry is multiplied by its factor, so that the points span
  /// a few units. `middle` is any place among them.
  void set_units(const Vector& middle, const Vector& factors);
  void add(const Eigen::Ref<const Vector>& point);

  /// Overwrites `counts` with one for each row of `points`, and any `slopes` with their gradients.
  /// A centre's count fades smoothly to 0 within a few times the distance to its neighbours.
  void count(const Matrix& points, Eigen::ArrayXd& counts, Matrix* slopes) const;

 private:
  void place(const Eigen::Ref<const Vector>& point, double count);
  /// Places all centres anew, with a radius that grows until there are at most so many.
  void merge(Index most);

  Vector middle_;
  Vector factors_;
  double squared_radius_;
  Index size_ = 0;
  // A column or an entry for each centre, with room for more.
  Matrix centers_;
  Eigen::MatrixXf scaled_;
  Vector counts_;

  mutable Eigen::MatrixXf seen_;
  mutable Eigen::MatrixXf nearness_;
};

}  // namespace lapsrl::detail
