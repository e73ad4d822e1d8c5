#include <algorithm>
#include <cmath>
#include <vector>

#include <nanoflann.hpp>

#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/planners/graph/neighbours.hpp>

namespace lapsrl::detail {
namespace {

constexpr double far = 1e6;  // In spreads. Squared distances stay well within a float.

struct Extent {
  double center = 0;
  double inverse_spread = 0;
};

Extent moments_of(const Eigen::Ref<const Vector>& values) {
  if (is_constant(values)) return {values.mean(), 0};
  const Vector offsets = values.array() - values.mean();
  return {values.mean(), std::sqrt(static_cast<double>(values.size())) / offsets.blueNorm()};
}

/// A drawn world may let a speed run away, and those values would make all that matter look alike.
/// So where sigma clipping shrinks the spread this much, its result counts. Milder tails stay, as
/// plans for a cart and pole are worse without them.
Extent extent_of(const Eigen::Ref<const Vector>& values) {
  constexpr double telling_shrinkage = 3;
  constexpr double most_spreads = 3;
  const Extent whole = moments_of(values);
  Extent bulk = whole;
  const auto is_outlier = [&](double value) {
    return std::abs(value - bulk.center) * bulk.inverse_spread > most_spreads;
  };
  std::vector<double> kept(values.begin(), values.end());
  while (std::erase_if(kept, is_outlier) > 0) {
    // Values on all scales, as of something that decays, have no bulk.
    if (3 * std::ssize(kept) < values.size()) return whole;
    bulk = moments_of(Vector::Map(kept.data(), std::ssize(kept)));
  }
  return bulk.inverse_spread > telling_shrinkage * whole.inverse_spread ? bulk : whole;
}

}  // namespace

struct Neighbours::Tree {
  /// Points as nanoflann reads them.
  struct PointColumns {
    std::size_t kdtree_get_point_count() const { return values.cols(); }
    float kdtree_get_pt(Index point, Index coordinate) const { return values(coordinate, point); }
    bool kdtree_get_bbox(auto& /*box*/) const { return false; }

    Eigen::MatrixXf values;
  };

  explicit Tree(Eigen::MatrixXf values)
      : columns{std::move(values)}, index(static_cast<int>(columns.values.rows()), columns) {}

  PointColumns columns;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, PointColumns>,
                                      PointColumns, -1, std::uint32_t>
      index;
};

Neighbours::Neighbours(const Matrix& points)
    : center_(points.cols()), inverse_spread_(points.cols()), query_(points.cols()) {
  Eigen::MatrixXf scaled(points.cols(), points.rows());
  for (Index j = 0; j < points.cols(); ++j) {
    const auto [center, inverse_spread] = extent_of(points.col(j));
    center_[j] = center;
    inverse_spread_[j] = inverse_spread;
    scaled.row(j) =
        (inverse_spread * (points.col(j).array() - center)).max(-far).min(far).cast<float>();
  }
  tree_ = std::make_shared<const Tree>(std::move(scaled));
}

Neighbours::Blend Neighbours::near(const Point& point) const {
  for (Index j = 0; j < query_.size(); ++j) {
    query_[j] =
        static_cast<float>(std::clamp((point[j] - center_[j]) * inverse_spread_[j], -far, far));
  }
  Blend blend;
  std::array<float, count> squares{};
  const std::size_t found =
      tree_->index.knnSearch(query_.data(), count, blend.points.data(), squares.data());
  float total = 0;
  for (std::size_t k = 0; k < found; ++k) total += blend.weights[k] = 1 / (squares[k] + 1e-10F);
  for (float& weight : blend.weights) weight /= total;
  blend.reach = std::sqrt(squares[found - 1]);
  return blend;
}

Vector Neighbours::lengths(const Matrix& differences) const {
  return (differences * inverse_spread_.asDiagonal()).rowwise().norm();
}

}  // namespace lapsrl::detail
