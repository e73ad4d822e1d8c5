#include <algorithm>
#include <utility>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/networks/visits.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index most_centers = 256;
constexpr double least_squared_radius = 0.05;

}  // namespace

Visits::Visits(Index entries)
    : middle_(Vector::Zero(entries)),
      factors_(middle_),
      squared_radius_(least_squared_radius),
      centers_(entries, most_centers + 1),
      scaled_(entries, most_centers + 1),
      counts_(most_centers + 1) {}

void Visits::set_units(const Vector& middle, const Vector& factors) {
  middle_ = middle;
  factors_ = factors;
  if (2 * size_ < most_centers)
    squared_radius_ = std::max(0.7 * squared_radius_, least_squared_radius);
  merge(most_centers);
}

void Visits::add(const Eigen::Ref<const Vector>& point) {
  place(point, 1);
  if (size_ > most_centers) merge(most_centers * 9 / 10);
}

void Visits::place(const Eigen::Ref<const Vector>& point, double count) {
  auto own = scaled_.col(size_);
  own = (point - middle_).cwiseProduct(factors_).cwiseMax(-100).cwiseMin(100).cast<float>();
  Index nearest = 0;
  const auto distances = (scaled_.leftCols(size_).colwise() - own).colwise().squaredNorm();
  if (size_ > 0 && distances.minCoeff(&nearest) < squared_radius_) {
    counts_[nearest] += count;
    return;
  }
  centers_.col(size_) = point;
  counts_[size_++] = count;
}

void Visits::merge(Index most) {
  for (;; squared_radius_ *= 1.1) {
    for (Index k = 0, size = std::exchange(size_, 0); k < size; ++k)
      place(centers_.col(k), counts_[k]);
    if (size_ <= most) return;
  }
}

// A centre c adds its count times u^3 at x, where u = max(0, 1 - |x - c|^2 / reach).
void Visits::count(const Matrix& points, Eigen::ArrayXd& counts, Matrix* slopes) const {
  const auto reach = static_cast<float>(2 * squared_radius_);
  const auto centers = scaled_.leftCols(size_);
  seen_ = ((points.rowwise() - middle_.transpose()) * factors_.asDiagonal())
              .cwiseMax(-100)
              .cwiseMin(100)
              .cast<float>();
  nearness_.noalias() = seen_ * centers;
  const Eigen::ArrayXf bases = 1 - seen_.rowwise().squaredNorm().array() / reach;
  Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(points.rows());
  for (Index k = 0; k < size_; ++k) {
    auto u = nearness_.col(k).array();
    u = (bases + 2 / reach * u - centers.col(k).squaredNorm() / reach).max(0);
    sums += static_cast<float>(counts_[k]) * u.cube();
    u = static_cast<float>(counts_[k]) * u.square();
  }
  counts = sums.cast<double>();
  if (slopes == nullptr) return;
  seen_ = nearness_ * centers.transpose() - nearness_.rowwise().sum().asDiagonal() * seen_;
  *slopes = seen_.cast<double>() * (6 / reach * factors_).asDiagonal();
}

}  // namespace lapsrl::detail
