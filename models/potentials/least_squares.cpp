#include <cmath>
#include <limits>
#include <vector>

#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/potentials/least_squares.hpp>

namespace lapsrl::detail {
namespace {

/// An orthonormal basis, by Gram and Schmidt's method.
class Span {
 public:
  Index rank() const { return std::ssize(basis_); }

  /// Leaves the part of `column` that is outside the span, and returns its length. That is 0 if it
  /// is under `share` of the column's variation, or is rounding of its values.
  double remove_from(Vector& column, double share) const {
    const double length = column.blueNorm();
    const double variation = Vector(column.array() - column.mean()).blueNorm();
    // The second pass removes the rounding of the first.
    for (int pass = 0; pass < 2; ++pass) {
      for (const Vector& direction : basis_) column -= direction.dot(column) * direction;
    }
    const double rest = column.blueNorm();
    const double rounding = 8 * std::numeric_limits<double>::epsilon() * length;
    return rest > share * variation && rest > rounding ? rest : 0;
  }

  void add(Vector column) {
    constexpr double collinear = 1e-7;  // As in R's lm().
    if (rank() == column.size()) return;
    const double rest = remove_from(column, collinear);
    if (rest > 0) basis_.emplace_back(column / rest);
  }

 private:
  std::vector<Vector> basis_;
};

}  // namespace

std::optional<double> residual_deviation(const Matrix& features, bool intercept,
                                         const Vector& target) {
  constexpr double exact = 1e-10;
  Span span;
  if (intercept) span.add(Vector::Ones(target.size()));
  for (const auto column : features.colwise()) {
    span.add(is_constant(column) ? Vector::Constant(column.size(), column[0]) : Vector(column));
  }
  Vector residuals = target;
  const double length = span.remove_from(residuals, exact);
  const Index freedom = target.size() - span.rank();
  if (freedom < 1 || length == 0) return {};
  return length / std::sqrt(static_cast<double>(freedom));
}

}  // namespace lapsrl::detail
